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

// Whether `traces` fit the axes that `plot` has, and hold nothing that only Plotly can draw.
function canDrawMarks(plot, traces) {
  const panels = new Set(traces.map(panelOf));
  return (
    panels.size === markLayers(plot).length &&
    [...panels].every((panel) => markLayers(plot, `.${panel}`).length) &&
    traces.every(isUnderstood)
  );
}

// Plotly knows nothing of these marks: call clearMarks before it draws again.
function drawMarks(plot, traces) {
  const layout = plot._fullLayout;
  clearMarks(plot);
  traces.forEach((trace, number) => {
    const [xs, ys] = [..."xy"].map((letter) => {
      const axis = layout[axisName(trace, letter)];
      return trace[letter].map((value) => (value === null ? NaN : axis.d2p(value)));
    });
    const places = xs.map((x, at) => [x, ys[at]]);
    const colour = trace.line?.color ?? layout.colorway[number % layout.colorway.length];
    const group = shape("g", { class: "trace", "stroke-miterlimit": 2 });
    if (trace.fill) group.append(shape("path", { d: route(places, "Z"), fill: trace.fillcolor }));
    if (trace.mode.includes("lines")) group.append(line(places, trace.line ?? {}, colour));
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
  });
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
  const parts = { ...trace, trace };
  const all = (values, holds) => [values ?? []].flat().every(holds);
  const areNumbers = (values) =>
    Array.isArray(values) && values.every((value) => value === null || typeof value === "number");
  return (
    trace.type === "scatter" &&
    Object.entries(UNDERSTOOD).every(([part, names]) =>
      Object.keys(parts[part] ?? {}).every((name) => names.includes(name)),
    ) &&
    [trace.x, trace.y].every(areNumbers) &&
    Boolean(trace.mode) &&
    (!trace.fill || (trace.fill === "toself" && ![...trace.x, ...trace.y].includes(null))) &&
    all(trace.line?.dash, (dash) => dash in DASHES) &&
    all(trace.marker?.symbol, (name) => String(name).replace("-open", "") in SYMBOLS) &&
    all([trace.marker?.color ?? [], trace.marker?.line?.color ?? []].flat(), (c) => c.charAt) &&
    // Tags and entities are Plotly's to read.
    all(trace.text, (text) => !/[<&]/.test(text))
  );
}

// A setting is either one value, or a list with one for each point.
function valuesAt(at) {
  return (setting) => (Array.isArray(setting) ? setting[at] : setting);
}

function line(places, { width = 2, dash = "solid" }, stroke) {
  return shape("path", {
    d: route(places),
    fill: "none",
    stroke,
    "stroke-width": width,
    "stroke-dasharray": DASHES[dash] * Math.max(width, 3),
  });
}

function marker(place, value, { symbol = "circle", size = 6, color, opacity, line = {} }, colour) {
  const [name, r, fill] = [value(symbol), value(size) / 2, value(color) ?? colour];
  const [isOpen, width] = [name.endsWith("-open"), value(line.width) ?? 0];
  const corners = SYMBOLS[name.replace("-open", "")].map(([x, y]) => [x * r, y * r]);
  const circle = `M${r},0A${r},${r} 0 1,1 0,${-r}A${r},${r} 0 0,1 ${r},0Z`;
  return shape("path", {
    class: "point",
    transform: `translate(${place})`,
    d: corners.length ? route(corners, "Z") : circle,
    fill: isOpen ? "none" : fill,
    stroke: isOpen ? fill : (value(line.color) ?? "none"),
    "stroke-width": isOpen ? width || 1 : width,
    opacity: value(opacity) ?? (Array.isArray(size) ? 0.7 : 1),
  });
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
  return Array.from({ length: times }, (_, turn) => (2 * Math.PI * turn) / times).flatMap((angle) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return corners.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  });
}

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}
