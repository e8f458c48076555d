// The browser's half of elements.drawing. Streamlit calls the default export for each new drawing,
// with the same parent element.

const PAUSE_MS = 90;
// For this long after a move, a drawing can still be that of an earlier place of the slider.
const LAG_MS = 1500;
const views = new WeakMap();

export default function (component) {
  const parent = component.parentElement;
  if (!views.has(parent)) views.set(parent, new View(parent));
  const view = views.get(parent);
  view.show(component);
  return () => view.frame.isConnected || view.watcher.disconnect();
}

class View {
  constructor(parent) {
    this.frame = parent.appendChild(document.createElement("div"));
    this.frame.role = "figure";
    this.frame.className = "drawing";
    this.frame.onclick = (event) => this.pick(event);
    this.frame.addEventListener("keydown", (event) => {
      if (["Enter", " "].includes(event.key)) this.pick(event);
    });
    this.frame.oninput = ({ target }) => this.slide(target);
    this.watcher = new ResizeObserver(() => this.later("fit", 2 * PAUSE_MS, () => this.fit()));
    this.watcher.observe(this.frame);
    this.timers = {};
  }

  show(component) {
    this.component = component;
    const { markup, alt } = component.data;
    this.frame.ariaLabel = alt;
    if (markup !== this.markup) redraw(this.frame, markup);
    this.markup = markup;
    this.placeSlider();
    this.fit();
  }

  report(name, value) {
    this.component.setTriggerValue(name, { value });
  }

  later(name, wait, action) {
    clearTimeout(this.timers[name]);
    this.timers[name] = setTimeout(action, wait);
  }

  pick(event) {
    const mark = event.target.closest("[data-pick]");
    if (!mark) return;
    event.preventDefault();
    this.report("pick", mark.dataset.pick);
  }

  slide(slider) {
    this.held = true;
    this.placeSlider();
    this.later("slide", PAUSE_MS, () => this.report("slide", slider.valueAsNumber));
    this.later("release", LAG_MS, () => {
      this.held = false;
      this.placeSlider();
    });
  }

  placeSlider() {
    const slider = this.frame.querySelector("input[type=range]");
    if (!slider) return;
    if (!this.held) slider.value = slider.defaultValue;
    this.frame.style.setProperty("--value", slider.value);
    const text = slider.valueAsNumber.toFixed(slider.step.split(".")[1]?.length ?? 0);
    for (const output of this.frame.querySelectorAll("output")) output.textContent = text;
  }

  // Ask for another drawing only where scaling this one would show.
  fit() {
    const { width, limits } = this.component.data;
    const room = Math.min(Math.max(this.frame.clientWidth, limits[0]), limits[1]);
    const fits = room >= 0.98 * width && room <= 1.06 * width;
    const pending = width && this.frame.clientWidth && !fits;
    const busy = String(Boolean(pending));
    if (this.frame.ariaBusy !== busy) this.frame.ariaBusy = busy;
    if (pending) this.report("resize", room);
  }
}

// Change the drawing into `markup`, keeping the elements that stay, and so their focus.
function redraw(frame, markup) {
  const wanted = Object.assign(document.createElement("template"), { innerHTML: markup }).content;
  const focused = frame.contains(document.activeElement) ? document.activeElement : null;
  const picked = focused?.dataset.pick;
  const marks = [...frame.querySelectorAll("[data-key]")];
  const places = new Map(marks.filter(flows).map((mark) => [mark, place(mark, frame)]));
  const pairs = [];
  arrange(frame, wanted, new Map(marks.map((mark) => [mark.dataset.key, mark])), pairs);
  // An element that was moved in the tree has no style to start a transition from, until this.
  frame.getBoundingClientRect();
  for (const [kept, model] of pairs) copyAttributes(kept, model);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) glide(places, frame);
  const same = [...frame.querySelectorAll("[data-pick]")].find((m) => m.dataset.pick === picked);
  (picked !== undefined && same ? same : focused)?.focus({ preventScroll: true });
}

function arrange(parent, model, keyed, pairs) {
  const unkeyed = [...parent.childNodes].filter((node) => node.dataset?.key === undefined);
  const children = [...model.childNodes].map((node) => {
    const key = node.dataset?.key;
    const old = key === undefined ? unkeyed.shift() : keyed.get(key);
    keyed.delete(key);
    if (old?.nodeName !== node.nodeName || old.contains(parent)) return node;
    if (node.nodeType === Node.ELEMENT_NODE) {
      pairs.push([old, node]);
      arrange(old, node, keyed, pairs);
    } else if (old.data !== node.data) old.data = node.data;
    return old;
  });
  const staying = new Set(children);
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of children) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function copyAttributes(element, model) {
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

// HTML marks are placed by the flow, which no CSS transition follows.
function flows(mark) {
  return mark instanceof HTMLElement && !mark.parentElement.closest("[data-key]");
}

function place(mark, frame) {
  const [box, origin] = [mark.getBoundingClientRect(), frame.getBoundingClientRect()];
  return [box.x - origin.x, box.y - origin.y];
}

function glide(places, frame) {
  for (const [mark, [x, y]] of places) {
    if (!mark.isConnected) continue;
    const [newX, newY] = place(mark, frame);
    if (newX === x && newY === y) continue;
    const translate = [`${x - newX}px ${y - newY}px`, "0 0"];
    mark.animate({ translate }, { duration: 400, easing: "ease", composite: "add" });
  }
}
