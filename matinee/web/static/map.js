import { api, complain, element, pause } from "./api.js";

const COLOURS = [
  "#f5b84b", "#62b6f0", "#66d19e", "#ff8a80", "#c79bf2", "#f08cc4",
  "#4fd6d6", "#d4e157", "#ff9e5e", "#8c9eff", "#c9a98a", "#8b909c",
];
const MARGIN = 30;
const REACH = 20; // pixels within which the pointer picks a point
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const [form, state, peek, legend] = ["choices", "state", "peek", "legend"].map((id) => document.getElementById(id));
const canvas = document.querySelector("canvas");
let points = [];
let chosen = null; // a point
let singled = null; // a group
let turn = 0;

const colourOf = (group) => COLOURS[group % COLOURS.length];
const isShown = (point) => singled === null || point.group === singled;

function place() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = ["x", "y"].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, extent: high - low || 1e-3 };
  });
  const scale = Math.min((width - 2 * MARGIN) / across.extent, (height - 2 * MARGIN) / down.extent);
  for (const point of points) {
    point.left = width / 2 + scale * (point.x - across.middle);
    point.top = height / 2 + scale * (point.y - down.middle);
  }
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  draw();
}

function draw() {
  const pen = canvas.getContext("2d");
  const radius = Math.max(2, Math.min(8, canvas.clientWidth / 7 / Math.sqrt(points.length)));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const point of chosen ? [...points, chosen] : points) {
    pen.globalAlpha = isShown(point) ? 0.85 : 0.07;
    pen.fillStyle = point === chosen ? "#fff" : colourOf(point.group);
    pen.beginPath();
    pen.arc(point.left, point.top, point === chosen ? radius + 3 : radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

function nearest(distance, within = Infinity) {
  let best = null;
  for (const point of points.filter(isShown)) {
    if (distance(point) < within) [best, within] = [point, distance(point)];
  }
  return best;
}

function choose(point) {
  if (point === chosen) return;
  chosen = point;
  peek.hidden = !point;
  canvas.style.cursor = point ? "pointer" : "";
  draw();
  if (!point) return;
  peek.href = `/trailers/${point.id}`;
  peek.querySelector("img").src = `/media/${point.id}/poster.jpg`;
  peek.querySelector("b").textContent = point.title;
  const left = Math.min(point.left + 12, canvas.clientWidth - peek.offsetWidth);
  const isLow = point.top > canvas.clientHeight / 2;
  peek.style.left = `${left}px`;
  peek.style.top = `${isLow ? point.top - 12 - peek.offsetHeight : point.top + 12}px`;
}

function legendEntry({ name, count }, group) {
  const onclick = () => {
    singled = singled === group ? null : group;
    legend.querySelectorAll("button").forEach((each, n) => (each.ariaPressed = n === singled));
    draw();
  };
  const dot = element("i", { style: `background: ${colourOf(group)}` });
  const size = element("span", {}, count.toLocaleString());
  return element("li", {}, element("button", { onclick, ariaPressed: false }, dot, name, size));
}

async function load() {
  const own = ++turn;
  const clusters = form.elements.clusters;
  clusters.parentNode.hidden = clusters.disabled = form.elements.colouring.value === "genre";
  if (!form.reportValidity()) return;
  const query = new URLSearchParams(new FormData(form));
  history.replaceState(null, "", `?${query}`);
  let isWaiting = false; // for a newer map, while an old one is shown
  while (own === turn) {
    const map = await api("GET", `/api/map?${query}`);
    if (own !== turn) return;
    canvas.ariaBusy = map.state === "preparing";
    if (map.state === "preparing") state.textContent = "Working it out. That can take a minute…";
    else if (!(isWaiting && map.is_stale)) show(map);
    isWaiting = map.is_stale && !map.error;
    if (map.state !== "preparing" && !isWaiting) return;
    await pause(isWaiting ? 5 : 1);
  }
}

function show(map) {
  choose(null);
  [points, singled] = [map.points, null];
  const count = `${points.length.toLocaleString()} of ${map.total.toLocaleString()} trailers`;
  state.textContent = map.error ?? `${count}${map.is_stale ? ". A newer map is on its way." : ""}`;
  document.querySelector(".atlas .empty").hidden = map.total > 0;
  legend.replaceChildren(...map.groups.map(legendEntry));
  place();
}

const pointAt = (event) =>
  choose(nearest((point) => Math.hypot(point.left - event.offsetX, point.top - event.offsetY), REACH));
canvas.onpointermove = canvas.onpointerdown = pointAt;
canvas.onpointerleave = (event) => event.pointerType === "mouse" && choose(null);
// A finger has no hover, so its first tap shows the picture, which is a link.
canvas.onpointerup = (event) => event.pointerType === "mouse" && !event.button && chosen && peek.click();
canvas.onkeydown = (event) => {
  if (event.key === "Enter" && chosen) peek.click();
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [dx, dy] = ARROWS[event.key];
  const from = chosen ?? { left: canvas.clientWidth * (1 - 2 * dx) / 2, top: canvas.clientHeight * (1 - 2 * dy) / 2 };
  const effort = ({ left, top }) => {
    const [x, y] = [left - from.left, top - from.top];
    return x * dx + y * dy > 0 ? x * dx + y * dy + 2 * Math.abs(x * dy + y * dx) : Infinity;
  };
  choose(nearest(effort) ?? chosen);
};

for (const [name, value] of new URLSearchParams(location.search)) {
  if (form.elements.namedItem(name)) form.elements[name].value = value;
}
form.onchange = () => load().catch(complain);
form.onsubmit = (event) => event.preventDefault();
new ResizeObserver(place).observe(canvas);
form.onchange();
