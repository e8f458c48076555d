// The browser's half of progress.py: it keeps the answers in localStorage.

const KEY = "multi-label-lab/answers";
// What this tab has dealt with. An answer is written once, so that one which another tab has
// cleared does not come back.
const tab = (window.lessonAnswers ??= { written: new Map(), cleared: "" });
const reported = new WeakMap();

export default function ({ data: { answers, cleared }, parentElement, setStateValue }) {
  let stored = {};
  try {
    if (cleared && cleared !== tab.cleared) {
      localStorage.removeItem(KEY);
      Object.assign(tab, { written: new Map(), cleared });
    }
    stored = read();
    for (const [item, answer] of Object.entries(answers)) {
      const text = JSON.stringify(answer);
      if (tab.written.get(item) === text) continue;
      tab.written.set(item, text);
      stored[item] = answer;
      localStorage.setItem(KEY, JSON.stringify(stored));
    }
  } catch {
    // The browser forbids storage. The answers then last as long as the visit.
  }
  const missing = Object.entries(stored).filter(([item]) => !(item in answers));
  const report = JSON.stringify([cleared, missing]);
  if (missing.length && reported.get(parentElement) !== report) {
    reported.set(parentElement, report);
    setStateValue("stored", { cleared, answers: Object.fromEntries(missing) });
  }
}

function read() {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY)) };
  } catch {
    return {};
  }
}
