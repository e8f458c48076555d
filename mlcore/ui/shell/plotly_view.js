// The browser's half of plotly_view.py. Streamlit calls the default export for each new figure or
// theme, with the same parent element.

const NARROW = 520;
const NARROW_NAME = 16;
// Plotly starts afresh when it sees another config.
const CONFIG = { displayModeBar: false, showSendToCloud: false };
const views = new WeakMap();
let loading;

// The buttons of save_button.
window.saveChart ??= ({ target }) => {
  const holder = target.closest("button")?.closest("[class*=st-key-save-chart-]");
  const filename = holder?.className.match(/st-key-save-chart-(\S+)/)[1];
  const plot = filename && document.querySelector(`.st-key-chart-${filename} .chart > div`);
  if (!plot) return;
  const { clientWidth: width, clientHeight: height } = plot.parentElement;
  Plotly.downloadImage(plot, { format: "svg", filename, width, height });
};
document.addEventListener("click", window.saveChart);

export default async function (component) {
  const parent = component.parentElement;
  if (!views.has(parent)) views.set(parent, new View(parent));
  const view = views.get(parent);
  await view.show(component);
  return () => view.remove();
}

class View {
  constructor(parent) {
    this.frame = parent.appendChild(document.createElement("div"));
    this.frame.role = "figure";
    this.frame.className = "chart";
    this.plot = this.frame.appendChild(document.createElement("div"));
    if (document.fullscreenEnabled) {
      const onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : this.frame.requestFullscreen();
      const button = document.createElement("button");
      this.frame.append(Object.assign(button, { textContent: "Full screen", onclick }));
    }
    this.watcher = new ResizeObserver(([{ contentRect }]) => this.resize(contentRect));
    this.watcher.observe(this.frame);
  }

  async show(component) {
    this.component = component;
    this.frame.ariaLabel = component.data.alt;
    await loadPlotly(component.data.library);
    await this.draw();
  }

  async draw() {
    if (!this.size || !window.Plotly) return;
    const { figure } = this.component.data;
    const narrow = this.size.width < NARROW;
    const { data, layout } = JSON.parse(figure);
    const look = template(getComputedStyle(this.frame), narrow, layout.meta === "translucent");
    const before = this.drawn;
    if (before?.figure === figure && JSON.stringify(before.look) === JSON.stringify(look)) return;
    this.drawn = { figure, look };
    if (narrow) shortenNames(layout);
    // A finger that moves over a chart is scrolling the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    await Plotly.react(this.plot, data, { ...layout, ...this.size, template: look }, CONFIG);
    if (!before) this.plot.on("plotly_click", ({ points }) => this.report(points[0]));
  }

  resize({ width, height }) {
    if (!width || !height) return;
    this.size = { width, height };
    if (this.drawn) Plotly.relayout(this.plot, { width, height });
    this.draw();
  }

  report({ x, y, customdata }) {
    if (!this.component.data.clickable) return;
    const extra = ArrayBuffer.isView(customdata) ? [...customdata] : customdata;
    this.component.setTriggerValue("click", { x, y, customdata: extra });
  }

  remove() {
    // Streamlit also calls this for a figure that a newer one overtook.
    if (this.frame.isConnected) return;
    this.watcher.disconnect();
    this.size = undefined;
    Plotly.purge(this.plot);
  }
}

function loadPlotly(src) {
  loading ??= new Promise((onload, fail) => {
    const onerror = () => fail(new Error("The charts could not be loaded. Reload the page."));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return loading;
}

// Long names on the left would leave a phone no room for the marks.
function shortenNames(layout) {
  const shorten = (text) => {
    const letters = String(text).match(/&[#\w]+;|./gu) ?? [];
    if (letters.length <= NARROW_NAME || letters.includes("<")) return text;
    return [...letters.slice(0, NARROW_NAME - 6), "…", ...letters.slice(-5)].join("");
  };
  for (const [name, axis] of Object.entries(layout)) {
    if (name.startsWith("yaxis") && Array.isArray(axis.ticktext)) {
      axis.ticktext = axis.ticktext.map(shorten);
    }
  }
}

// Defaults for whatever a figure leaves unsaid, from the page's theme.
function template(style, narrow, isTranslucent) {
  const theme = (name) => style.getPropertyValue(`--st-${name}`);
  const ink = (opacity) => `rgba(${style.color.match(/[\d.]+/g).slice(0, 3)},${opacity})`;
  const [paper, text, grid] = [theme("background-color"), ink(0.85), ink(0.12)];
  const axis = (standoff) => ({
    automargin: true,
    gridcolor: grid,
    zerolinecolor: grid,
    tickcolor: grid,
    title: { font: { size: 15 }, standoff: narrow ? 6 : standoff },
  });
  const colorbar = { thickness: narrow ? 8 : 16, outlinewidth: 0 };
  // Plotly chooses the text on a translucent cell as if the page were white.
  const textfont = isTranslucent ? { color: ink(1) } : {};
  return {
    data: {
      scatter: [{ marker: { line: { width: 0 } } }],
      heatmap: [{ colorbar, textfont }],
      icicle: [{ textfont }],
    },
    layout: {
      colorway: theme("chart-categorical-colors").split(","),
      font: { family: theme("font"), color: text, size: 15 },
      title: { x: 0, xanchor: "left", pad: { l: 4 }, font: { color: ink(1), weight: 700 } },
      legend: { valign: "top", font: { color: ink(1) } },
      hoverlabel: { bgcolor: paper, bordercolor: ink(0.3), font: { color: text, size: 15 } },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      margin: { pad: narrow ? 2 : 8 },
      xaxis: { ...axis(20), showgrid: false, zeroline: false },
      yaxis: axis(24),
    },
  };
}
