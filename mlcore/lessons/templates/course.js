// Shows the pages that export.py has computed, and keeps the student's first answers.
// All markup comes from there, with its text already escaped.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const course = JSON.parse(one("#course").textContent);
const STORE = `multi-label-lab/course/${course.data}/${course.seed}`;
const CHALLENGE = `challenge/seed-${course.seed}`;
const N_TRIES = 5;
let saved = { name: "", answers: {} };
let page;

// Where the browser forbids storage, the answers last as long as the visit.
function load() {
  try {
    saved = { ...saved, ...JSON.parse(localStorage.getItem(STORE)) };
  } catch {}
}

function save(change) {
  load(); // Another tab may have added answers.
  change();
  try {
    localStorage.setItem(STORE, JSON.stringify(saved));
  } catch {}
}

function record(item, question, answer, isRight) {
  const right = { true: "yes", false: "no" }[isRight] ?? "";
  const time = `${new Date().toISOString().slice(0, 19)}+00:00`;
  const { data, seed } = course;
  save(() => (saved.answers[item] ??= { question, answer, right, data, seed, time }));
  show();
}

function openPage() {
  page = course.pages[location.hash.slice(1)] ?? Object.values(course.pages)[0];
  one("main").innerHTML = page.html;
  one("#menu summary").textContent = page.lesson;
  one("#menu").open = false;
  one("#answers").open = !page.frames && !location.hash.endsWith("/start") && Boolean(location.hash);
  document.title = `${one("h1").textContent} · Multi-Label Lab`;
  show();
  scrollTo(0, 0);
  one("h1").focus({ preventScroll: true });
}

function show() {
  for (const text of all("[data-stops]")) {
    const slider = text.nextElementSibling;
    text.textContent = slider.ariaValueText = JSON.parse(text.dataset.stops)[slider.value];
  }
  if (page.cells) showChallenge();
  else showQuestions();
  const items = Object.values(course.pages).flatMap((each) => each.questions ?? []);
  const given = items.map(({ item }) => saved.answers[item]).filter(Boolean);
  const nRight = given.filter(({ right }) => right === "yes").length;
  one("#progress").textContent =
    `You have answered ${given.length} of ${items.length} questions. Right on the first try: ${nRight}.`;
}

// The number of the option at which each control stands.
function stops() {
  return all(".control :is([type=range], input:checked, select)").map((input) => Number(input.value));
}

function currentFrame() {
  return page.frames?.[stops()[0] ?? 0] ?? { outcome: "right" };
}

function showFrame({ figures, result = "" }) {
  one("#figures").innerHTML = figures.map((number) => course.figures[number]).join("");
  one("#result").textContent = result;
}

function showQuestions() {
  const frame = currentFrame();
  for (const slot of all("[data-question]")) {
    const question = page.questions[slot.dataset.question];
    const choice = question.choices[saved.answers[question.item]?.answer];
    const card = choice ? choice.cards[frame.outcome] : question.card;
    if (slot.card !== card) slot.innerHTML = slot.card = card;
    if (!page.frames) continue;
    showFrame(choice ? frame : { figures: page.before });
    for (const control of all(".control")) control.hidden = !choice;
  }
}

function answer(event) {
  const option = event.target.closest(".ask:not(.done) [data-pick]");
  if (!option) return;
  event.preventDefault();
  const slot = option.closest("[data-question]");
  const { item, text, choices } = page.questions[slot.dataset.question];
  const words = option.dataset.pick;
  // An answer from an earlier export may be in words that are no longer offered.
  save(() => saved.answers[item]?.answer in choices || delete saved.answers[item]);
  record(item, text, words, choices[words].when === currentFrame().outcome);
  Object.assign(slot.querySelector("[role=status]"), { tabIndex: -1 }).focus();
  slot.scrollIntoView({ block: "nearest" });
}

function cellOf(item) {
  return page.cells.find(({ words }) => words === saved.answers[item]?.answer);
}

function tries() {
  return Array.from({ length: N_TRIES }, (_, n) => cellOf(`${CHALLENGE}-try-${n + 1}`)).filter(Boolean);
}

function showChallenge() {
  const final = cellOf(CHALLENGE);
  showFrame(final ?? { figures: page.before });
  one("#tries").hidden = Boolean(final);
  if (final) return;
  const lines = all(".lesson-bars > div").slice(1);
  tries().forEach((cell, n) => (lines[n].outerHTML = cell.line));
  one("#try").disabled = tries().length === N_TRIES;
  one("#hand-in").disabled = !tries().length;
}

// A leading apostrophe keeps a spreadsheet from running a name as a formula.
function csvCell(text) {
  const guarded = /^'*(\s*[=+@-]|[\t\r])/.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

const buttons = {
  try() {
    const cell = page.cells.find((each) => each.stops.join() === stops().join());
    record(`${CHALLENGE}-try-${tries().length + 1}`, "A try", cell.words);
    one("#figures").scrollIntoView({ block: "nearest" });
  },
  "hand-in"() {
    const best = tries().reduce((a, b) => (b.score > a.score ? b : a));
    record(CHALLENGE, one("h1").textContent, best.words, best.right);
    one("h1").focus();
  },
  download() {
    const about = { name: saved.name.trim(), format: course.format };
    const rows = Object.entries(saved.answers).map(([item, each]) => ({ item, ...each, ...about }));
    const lines = [course.columns, ...rows.map((row) => course.columns.map((name) => row[name]))];
    const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "my-answers.csv" }).click();
  },
  clear() {
    if (!confirm("Clear all your answers? You cannot get them back.")) return;
    save(() => (saved = { name: "", answers: {} }));
    one("#name").value = "";
    show();
  },
};

addEventListener("hashchange", openPage);
addEventListener("click", (event) => {
  if (event.target.matches("button")) buttons[event.target.id]();
  else answer(event);
});
addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && answer(event));
one("main").addEventListener("input", show);
one("#name").addEventListener("input", ({ target }) => save(() => (saved.name = target.value)));
load();
one("#name").value = saved.name;
openPage();
