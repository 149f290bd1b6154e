// One Plotly chart whose traces follow sliders.
// During a drag the moving traces are hidden and painted on a canvas above the chart, so Plotly
// and the still traces do no work. At rest Plotly takes them back, for hover, zoom and export.

// These colours of the palette lean towards the page's text colour, to show on light and on dark.
// Each number is the percentage of the colour that is kept.
const KEPT = { "#1f2430": 0, "#832db6": 72, "#bd1f01": 78, "#92dadd": 72 };
const CONFIG = {
  displaylogo: false,
  doubleClick: "reset",
  typesetMath: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
  toImageButtonOptions: { scale: 2, filename: "linreg" },
};

function element(tag, className, parent, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function shade(color, ink = "currentColor") {
  return color in KEPT ? `color-mix(in srgb, ${color} ${KEPT[color]}%, ${ink})` : color;
}

for (const color in KEPT) {
  const rgb = color.match(/\w\w/g).map((pair) => parseInt(pair, 16)).join(", ");
  for (const paint of ["fill", "stroke"]) {
    const drawn = `.linreg-live :is(.cartesianlayer, .infolayer) [style*="${paint}: rgb(${rgb})"]`;
    element("style", "", document.head, `${drawn} { ${paint}: ${shade(color)} !important }`);
  }
}

function parse(json) {
  return JSON.parse(json, (_, value) => {
    if (typeof value?.base64 !== "string") return value;
    const text = atob(value.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return { shape: value.shape, flat: new (value.single ? Float32Array : Float64Array)(bytes.buffer) };
  });
}

// The points of an array at the sliders' indexes.
function pick(array, indexes) {
  if (!array?.shape) return array;
  const length = array.shape.at(-1);
  const row = array.shape.slice(0, -1).reduce((at, size, axis) => at * size + (size > 1 ? indexes[axis] : 0), 0);
  return array.flat.slice(row * length, (row + 1) * length);
}

function moves(trace) {
  return [trace.x, trace.y, trace.marker?.size].some((array) => array?.shape?.length > 1);
}

function stillTrace(trace, indexes) {
  const still = { ...trace };
  for (const key of ["x", "y", "customdata"]) if (trace[key]) still[key] = pick(trace[key], indexes);
  if (trace.marker) still.marker = { ...trace.marker, size: pick(trace.marker.size, indexes) };
  return still;
}

function paintTrace(pen, trace, toX, toY, ink) {
  const color = trace.fillcolor ?? trace.marker?.color ?? trace.line.color;
  pen.fillStyle = pen.strokeStyle = shade(color, ink);
  pen.globalAlpha = trace.marker?.opacity ?? trace.opacity;
  pen.beginPath();
  let down = false;
  for (let i = 0; i < trace.x.length; i++) {
    const x = toX(trace.x[i]), y = toY(trace.y[i]);
    if (!Number.isFinite(x + y)) down = false;
    else if (trace.marker) paintMarker(pen, x, y, (trace.marker.size[i] ?? trace.marker.size) / 2, trace.marker.symbol);
    else if (down) pen.lineTo(x, y);
    else pen.moveTo(x, y), (down = true);
  }
  if (trace.fill) pen.fill();
  else if (trace.line) {
    const unit = Math.max(trace.line.width, 3);
    pen.lineWidth = trace.line.width;
    pen.setLineDash({ dash: [3 * unit, 3 * unit], dot: [unit, unit] }[trace.line.dash] ?? []);
    pen.stroke();
  }
}

function paintMarker(pen, x, y, radius, symbol) {
  pen.beginPath();
  if (symbol === "diamond") for (const [dx, dy] of [[1.3, 0], [0, 1.3], [-1.3, 0], [0, -1.3]]) pen.lineTo(x + dx * radius, y + dy * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

class Plot {
  constructor(parent) {
    this.box = element("figure", "", parent);
    this.title = element("div", "title", this.box);
    this.stage = element("div", "stage", this.box);
    this.graph = element("div", "", this.stage);
    this.canvas = element("canvas", "", this.stage);
    this.caption = element("figcaption", "", this.box);
    this.resizer = new ResizeObserver(() => {
      const { width, height, size } = this.measure(), drawn = this.graph.layout;
      if (width && drawn && (width !== drawn.width || height !== drawn.height)) Plotly.relayout(this.graph, { width, height, "font.size": size });
    });
    this.resizer.observe(this.stage);
  }

  measure() {
    const { fontSize, fontFamily: family } = getComputedStyle(this.box), { clientWidth: width, clientHeight: height } = this.stage;
    return { width, height, family, size: Math.round(0.9 * parseFloat(fontSize)) };
  }

  prepare(chart) {
    this.title.textContent = chart.title;
    this.caption.textContent = chart.caption;
    this.stage.style.setProperty("--height", chart.layout.height);
    this.moving = [];
    this.rest();
  }

  draw(chart, traces) {
    this.moving = chart.traces.flatMap((trace, i) => (moves(trace) ? [i] : []));
    // The stylesheet hides moving traces by this id.
    const data = traces.map((trace, i) => ({ ...trace, uid: `${this.moving.includes(i) ? "moving" : "still"}${i}` }));
    const { width, height, ...font } = this.measure();
    // A finger on a chart scrolls the page, until the zoom or pan button is tapped.
    const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
    Plotly.react(this.graph, data, { ...chart.layout, width, height, dragmode, font: { ...chart.layout.font, ...font } }, CONFIG);
  }

  paint(traceAt) {
    if (!this.moving.length) return;
    const { xaxis, yaxis, width, height } = this.graph._fullLayout;
    const scale = devicePixelRatio, ink = getComputedStyle(this.box).color;
    const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
    if (this.canvas.width !== size.width || this.canvas.height !== size.height) Object.assign(this.canvas, size);
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.scale(scale, scale);
    pen.lineJoin = "round";
    pen.rect(xaxis._offset, yaxis._offset, xaxis._length, yaxis._length);
    pen.clip();
    this.painted = this.moving.map(traceAt);
    this.painted.forEach((trace, n) => {
      if (this.graph.data[this.moving[n]].visible === "legendonly") return;
      paintTrace(pen, trace, (x) => xaxis._offset + xaxis.c2p(x), (y) => yaxis._offset + yaxis.c2p(y), ink);
    });
    this.stage.classList.add("dragging");
  }

  // An animation of no length redraws only the traces given, where a restyle would redraw them all.
  settle() {
    const painted = this.painted;
    if (!painted) return;
    const data = painted.map(({ x, y, marker }) => ({ x, y, ...(marker && { marker }) }));
    const atOnce = { mode: "immediate", frame: { duration: 0, redraw: false }, transition: { duration: 0 } };
    Plotly.animate(this.graph, { data, traces: this.moving }, atOnce).then(() => this.painted === painted && this.rest(), () => {});
  }

  rest() {
    this.painted = null;
    this.stage.classList.remove("dragging");
  }

  // The x under the pointer, or null outside the axes.
  pointedX(event) {
    if (!this.moving.length) return null;
    const { xaxis, yaxis } = this.graph._fullLayout, corner = this.graph.getBoundingClientRect();
    const x = event.clientX - corner.left - xaxis._offset, y = event.clientY - corner.top - yaxis._offset;
    return x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length ? xaxis.p2c(x) : null;
  }

  remove() {
    this.resizer.disconnect();
    // A drawing that has just begun finishes first: Plotly throws if it is purged midway.
    setTimeout(() => Plotly.purge(this.graph));
    this.box.remove();
  }
}
