// Scatter traces drawn straight into the axes of a Plotly chart, and as Plotly would draw them.
// Plotly needs several times as long, since it checks and lays out the whole figure first.

const UNDERSTOOD = {
  trace: [
    ...["type", "mode", "x", "y", "xaxis", "yaxis", "cliponaxis", "marker", "line"],
    ...["fill", "fillcolor", "text", "textfont", "textposition", "name", "showlegend"],
    ...["legendgroup", "customdata", "hoverinfo", "hovertext", "hovertemplate"],
  ],
  marker: ["symbol", "size", "color", "opacity", "line"],
  line: ["color", "width", "dash"],
  textfont: ["color", "size"],
};
const SLANT = 2 / Math.sqrt(3);
const TRIANGLE = [[-SLANT, 0.5], [SLANT, 0.5], [0, -1]];
// Corners, for a radius of 1. A circle has none.
const SYMBOLS = {
  circle: [],
  square: aroundCentre([[1, 1]], 4),
  diamond: aroundCentre([[0, 1.3]], 4),
  cross: aroundCentre([[1.2, -0.4], [1.2, 0.4], [0.4, 0.4]], 4),
  star: aroundCentre([[0, -1.4], [0.314, -0.433]], 5),
  "triangle-up": TRIANGLE,
  "triangle-down": TRIANGLE.map(([x, y]) => [x, -y]),
};
// The length of a dash and of a gap, in line widths.
const DASHES = { solid: 0, dot: 1, dash: 3 };

// Whether scatter `traces` fit the axes that `plot` has, and hold nothing that only Plotly can draw.
function canDrawMarks(plot, traces) {
  const panels = new Set(traces.map(panelOf));
  const isNumeric = (trace, letter) =>
    ["linear", "log"].includes(plot._fullLayout[axisName(trace, letter)].type);
  return (
    panels.size === markLayers(plot).length &&
    [...panels].every((panel) => markLayers(plot, `.${panel}`).length) &&
    traces.every((trace) => isUnderstood(trace) && isNumeric(trace, "x") && isNumeric(trace, "y"))
  );
}

// Plotly knows nothing of these marks: call clearMarks before it draws again.
function drawMarks(plot, traces) {
  const layout = plot._fullLayout;
  clearMarks(plot);
  for (const trace of traces) {
    const [xs, ys] = [..."xy"].map((letter) => {
      const axis = layout[axisName(trace, letter)];
      return trace[letter].map((value) => (value === null ? NaN : axis.d2p(value)));
    });
    const places = xs.map((x, at) => [x, ys[at]]);
    const colour = trace.line?.color;
    const group = shape("g", { class: "trace", "stroke-miterlimit": 2 });
    if (trace.fill) group.append(shape("path", { d: route(places, "Z"), fill: trace.fillcolor }));
    if (trace.mode.includes("lines")) group.append(line(places, trace.line));
    const each = (draw) =>
      places.flatMap((place, at) => (place.some(isNaN) ? [] : draw(place, valuesAt(at))));
    if (trace.mode.includes("markers")) {
      const points = group.appendChild(shape("g", { class: "points" }));
      points.append(...each((place, value) => marker(place, value, trace.marker ?? {}, colour)));
    }
    if (trace.mode.includes("text")) {
      group.append(...each((place, value) => words(place, value, trace, layout.font)));
    }
    markLayers(plot, `.${panelOf(trace)}`)[0].append(group);
  }
}

function clearMarks(plot) {
  for (const layer of markLayers(plot)) layer.replaceChildren();
}

function axisName(trace, letter) {
  return `${letter}axis${trace[`${letter}axis`]?.slice(1) ?? ""}`;
}

function panelOf(trace) {
  return (trace.xaxis ?? "x") + (trace.yaxis ?? "y");
}

function markLayers(plot, panel = "") {
  return [...plot.querySelectorAll(`.cartesianlayer > .subplot${panel} .scatterlayer`)];
}

function isUnderstood(trace) {
  const { mode, x, y, fill, text, line = {}, marker = {}, textfont = {} } = trace;
  const parts = { trace, line, marker, textfont };
  const all = (settings, holds) => settings.flat().every((v) => v === undefined || holds(v));
  const isNumber = (value) => typeof value === "number";
  const isText = (value) => typeof value === "string";
  return (
    isText(mode) &&
    Object.entries(UNDERSTOOD).every(([part, names]) =>
      Object.keys(parts[part]).every((name) => names.includes(name)),
    ) &&
    [x, y].every(Array.isArray) &&
    all([x, y], (value) => isNumber(value) || (value === null && !fill)) &&
    (!fill || (fill === "toself" && isText(trace.fillcolor))) &&
    all([line.dash], (dash) => dash in DASHES) &&
    all([marker.symbol], (name) => String(name).replace("-open", "") in SYMBOLS) &&
    all([marker.size, marker.opacity, marker.line?.width, textfont.size], isNumber) &&
    all([marker.color, marker.line?.color], isText) &&
    // Plotly picks a colour where none is given.
    (!mode.includes("lines") || isText(line.color)) &&
    (!mode.includes("markers") || Boolean(marker.color ?? line.color) || marker.opacity === 0) &&
    // Tags and entities are Plotly's to read.
    all([text], (words) => isText(words) && !/[<&]/.test(words))
  );
}

// A setting is either one value, or a list with one for each point.
function valuesAt(at) {
  return (setting) => (Array.isArray(setting) ? setting[at] : setting);
}

function line(places, { color, width = 2, dash = "solid" }) {
  return shape("path", {
    d: route(places),
    fill: "none",
    stroke: color,
    "stroke-width": width,
    "stroke-dasharray": DASHES[dash] * Math.max(width, 3),
  });
}

function marker(place, value, { symbol = "circle", size = 6, color, opacity, line = {} }, colour) {
  const [name, r, fill] = [value(symbol), value(size) / 2, value(color) ?? colour];
  const [isOpen, width] = [name.endsWith("-open"), value(line.width) ?? 0];
  return shape("path", {
    class: "point",
    transform: `translate(${place})`,
    d: outlineOf(name, r),
    fill: isOpen ? "none" : fill,
    stroke: isOpen ? fill : (value(line.color) ?? "none"),
    "stroke-width": isOpen ? width || 1 : width,
    opacity: value(opacity) ?? (Array.isArray(size) ? 0.7 : 1),
  });
}

function outlineOf(name, r) {
  const corners = SYMBOLS[name.replace("-open", "")];
  if (!corners.length) return `M${r},0A${r},${r} 0 1,1 0,${-r}A${r},${r} 0 0,1 ${r},0Z`;
  // Whole hundredths, as long fractions are slow to write and to read.
  const scaled = (length) => `${Math.round(100 * r * length)}e-2`;
  return `M${corners.map(([x, y]) => `${scaled(x)},${scaled(y)}`).join("L")}Z`;
}

function words([x, y], value, { mode, marker, text, textfont = {}, textposition }, font) {
  const [upright, sideways] = (value(textposition) ?? "middle center").split(" ");
  const down = ["top", "middle", "bottom"].indexOf(upright) - 1;
  const right = ["left", "center", "right"].indexOf(sideways) - 1;
  const size = value(textfont.size) ?? font.size;
  const gap = mode.includes("markers") ? (value(marker?.size) ?? 6) / 1.6 + 1 : 0;
  const element = shape("text", {
    transform: `translate(${x + right * gap},${y + down * (gap + size / 2) + size / 4})`,
    "text-anchor": ["end", "middle", "start"][right + 1],
    "font-family": font.family,
    "font-size": size,
    fill: value(textfont.color) ?? font.color,
  });
  element.style.whiteSpace = "pre";
  element.textContent = value(text);
  return element;
}

// A missing place breaks the line.
function route(places, end = "") {
  const isMissing = (at) => places[at]?.some(isNaN) ?? true;
  const step = (place, at) => (isMissing(at) ? "" : (isMissing(at - 1) ? "M" : "L") + place);
  return places.map(step).join("") + end;
}

function aroundCentre(corners, times) {
  const angles = Array.from({ length: times }, (_, turn) => (2 * Math.PI * turn) / times);
  return angles.flatMap((angle) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return corners.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  });
}

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}
