// The browser's half of check.py. It holds the whole batch, so the next row needs no server, and
// it reports all the batch's answers each time, so that a report that crosses a run loses none.

const N_KEYS = 10;
const cards = new WeakMap();

export default function (component) {
  const parent = component.parentElement;
  if (!cards.has(parent)) cards.set(parent, new Card(parent));
  cards.get(parent).update(component);
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

class Card {
  constructor(parent) {
    this.frame = element("div", { className: "drawing tag-card", role: "group", tabIndex: 0 });
    this.frame.ariaLabel = "The row to tag";
    this.frame.onkeydown = (event) => this.press(event);
    this.status = element("span", { role: "status" });
    parent.append(this.frame);
  }

  update(component) {
    this.component = component;
    const { batch, stored } = component.data;
    if (batch !== this.batch) {
      this.batch = batch;
      this.answers = { ...stored };
      this.changes = {};
      this.open();
    }
    this.tell();
  }

  // The first row that has no answer.
  open(tags) {
    const { rows } = this.component.data;
    this.row = rows.find((row) => !(row.position in this.answers));
    this.chosen = new Set(tags ?? this.row?.suggested);
    this.offered = [...new Set([...(this.row?.offered ?? []), ...this.chosen])];
    this.draw();
  }

  draw() {
    const { row } = this;
    const cells = (row?.cells ?? []).map(([name, text, isText]) =>
      element("p", { className: isText ? "text" : "" }, element("small", {}, `${name} `), text),
    );
    const undo = this.button("Undo", "U", () => this.undo());
    undo.disabled = !Object.keys(this.answers).length;
    const confirm = this.button("Confirm", "Enter", () => this.confirm());
    confirm.className = "confirm";
    confirm.disabled = !row;
    this.frame.replaceChildren(
      element("div", { className: "cells", dir: "auto" }, ...cells),
      element("div", { className: "chips" }, ...(row ? this.chips() : [])),
      element("div", { className: "actions" }, this.status, undo, confirm),
    );
    this.frame.dataset.row = row?.position ?? "";
    this.frame.focus({ preventScroll: true });
  }

  chips() {
    const chips = this.offered.map((name, at) => {
      const key = at < N_KEYS ? String((at + 1) % N_KEYS) : "";
      const chip = this.button(name, key, () => this.toggle(name));
      chip.ariaPressed = this.chosen.has(name);
      chip.disabled = this.row.fixed.includes(name);
      return chip;
    });
    const taken = new Set([...this.offered, ...this.row.fixed]);
    const others = this.component.data.labels.filter((name) => !taken.has(name));
    if (!others.length) return chips;
    const options = ["Another tag…", ...others].map((name) => new Option(name));
    const list = element("select", { ariaLabel: "Another tag" }, ...options);
    list.onchange = () => this.toggle(others[list.selectedIndex - 1]);
    return [...chips, list];
  }

  button(words, key, action) {
    const button = element("button", { type: "button" }, words);
    if (key) button.append(element("kbd", { ariaHidden: "true" }, key));
    // The second half of a double click would fall on a row that nobody has read.
    button.onclick = (event) => (event.detail > 1 && key === "Enter") || action();
    return button;
  }

  press(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.localName === "select") return;
    if (event.key === "Enter" && event.target === this.frame) this.confirm();
    else if (["u", "U", "Backspace"].includes(event.key)) this.undo();
    else if (/^\d$/.test(event.key)) this.toggle(this.offered[(+event.key + 9) % N_KEYS]);
    else return;
    event.preventDefault();
  }

  toggle(name) {
    if (name === undefined || this.row.fixed.includes(name)) return;
    if (!this.offered.includes(name)) this.offered.push(name);
    if (!this.chosen.delete(name)) this.chosen.add(name);
    this.draw();
  }

  confirm() {
    if (!this.row) return;
    this.answers[this.row.position] = [...this.chosen];
    this.report(this.row.position, [...this.chosen]);
    this.open();
  }

  undo() {
    const last = this.component.data.rows.findLast((row) => row.position in this.answers);
    if (!last) return;
    const tags = this.answers[last.position];
    delete this.answers[last.position];
    this.report(last.position, null);
    this.open(tags);
  }

  report(position, tags) {
    this.changes[position] = tags;
    this.component.setStateValue("changes", { ...this.changes });
    this.tell();
  }

  tell() {
    const { rows, stored } = this.component.data;
    const isStored = Object.entries(this.changes).every(
      ([position, tags]) => JSON.stringify(stored[position] ?? null) === JSON.stringify(tags),
    );
    const done = `${Object.keys(this.answers).length} of ${rows.length}`;
    this.status.textContent = isStored ? `${done} saved` : `${done}, saving…`;
    this.frame.ariaBusy = !isStored;
  }
}
