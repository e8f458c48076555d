// The browser's half of plotly_view.py. Streamlit calls the default export for each new figure or
// theme, with the same parent element.

const FULL_SCREEN_ICON = {
  width: 20,
  height: 20,
  path: "M1 1h7v2H3v5H1zM12 1h7v7h-2V3h-5zM1 12h2v5h5v2H1zM17 12h2v7h-7v-2h5z",
};
const views = new WeakMap();
let loading;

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
    this.frame.style.cssText = "height: 100%; color: var(--st-text-color); overflow: hidden";
    this.plot = this.frame.appendChild(document.createElement("div"));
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
    const look = template(getComputedStyle(this.frame));
    const before = this.drawn;
    if (before?.figure === figure && JSON.stringify(before.look) === JSON.stringify(look)) return;
    this.drawn = { figure, look };
    const { data, layout } = JSON.parse(figure);
    // Plotly starts afresh when it sees another config.
    this.config ??= this.makeConfig(this.component.data.name);
    await Plotly.react(this.plot, data, { ...layout, ...this.size, template: look }, this.config);
    if (!before) this.plot.on("plotly_click", ({ points }) => this.report(points[0]));
  }

  resize({ width, height }) {
    if (!width || !height) return;
    this.size = { width, height };
    if (this.drawn) Plotly.relayout(this.plot, { width, height });
    else this.draw();
  }

  report({ x, y, customdata }) {
    if (!this.component.data.clickable) return;
    const extra = ArrayBuffer.isView(customdata) ? [...customdata] : customdata;
    this.component.setTriggerValue("click", { x, y, customdata: extra });
  }

  makeConfig(filename) {
    const click = () =>
      document.fullscreenElement ? document.exitFullscreen() : this.frame.requestFullscreen();
    const fullScreen = { name: "Full screen", icon: FULL_SCREEN_ICON, click };
    return {
      displaylogo: false,
      showSendToCloud: false,
      modeBarButtonsToAdd: document.fullscreenEnabled ? [fullScreen] : [],
      modeBarButtonsToRemove: ["select2d", "lasso2d"],
      toImageButtonOptions: { format: "svg", filename },
    };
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

// Defaults for whatever a figure leaves unsaid, from the page's theme.
function template(style) {
  const theme = (name) => style.getPropertyValue(`--st-${name}`);
  const ink = (opacity) => `rgba(${style.color.match(/[\d.]+/g).slice(0, 3)},${opacity})`;
  const [paper, text, grid] = [theme("background-color"), ink(0.8), ink(0.12)];
  const axis = (standoff) => ({
    automargin: true,
    gridcolor: grid,
    zerolinecolor: grid,
    tickcolor: grid,
    title: { font: { size: 14 }, standoff },
  });
  const colorbar = { thickness: 16, outlinewidth: 0 };
  return {
    data: { scatter: [{ marker: { line: { width: 0 } } }], heatmap: [{ colorbar }] },
    layout: {
      colorway: theme("chart-categorical-colors").split(","),
      font: { family: theme("font"), color: text },
      title: { x: 0, xanchor: "left", pad: { l: 4 }, font: { color: ink(1), weight: 700 } },
      legend: { valign: "top", font: { color: ink(1) } },
      hoverlabel: { bgcolor: paper, bordercolor: ink(0.3), font: { color: text, size: 13 } },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      margin: { pad: 8 },
      xaxis: { ...axis(20), showgrid: false, zeroline: false },
      yaxis: axis(24),
    },
  };
}
