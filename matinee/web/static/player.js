import { api, complain, element, pause } from "./api.js";

// A file may start up to 25 ms late, and a seek to a cut must not land on the frame before it.
const NUDGE = 0.03;
const BOX_SECONDS = 0.4;

const player = document.getElementById("player");
const video = player?.querySelector("video");
const all = (selector) => [...player.querySelectorAll(selector)];

/** Resolves once the browser has something that it can show. */
async function load(screen) {
  const notice = player.querySelector(".waiting");
  const address = `/api/trailers/${player.dataset.id}/playback`;
  for (;;) {
    const { state, error } = await api("GET", address);
    notice.hidden = state === "ready" || !video;
    notice.textContent = error ?? "Making a copy that browsers can play…";
    if (state === "ready") screen.src = `/media/${player.dataset.id}/playable`;
    if (state === "failed" && document.getElementById("edit")) {
      const onclick = () => api("POST", address).then(() => load(screen)).catch(complain);
      notice.append(element("button", { onclick }, "Try again"));
    }
    if (state !== "preparing") return;
    await pause(1);
  }
}

function control() {
  const [shots, panels] = [".shots button", ".shot"].map(all);
  const [timeline] = all(".timeline");
  const duration = Number(shots.at(-1).dataset.end);
  let current = 0;

  function show(time = video.currentTime) {
    current = Math.max(shots.findLastIndex((each) => each.dataset.start <= time), 0);
    const { start, end } = shots[current].dataset;
    shots.forEach((shot, number) => {
      shot.ariaCurrent = number === current ? "true" : null;
      shot.tabIndex = number === current ? 0 : -1;
      panels[number].hidden = number !== current;
    });
    for (const box of all(".box")) {
      const at = Number(box.dataset.time);
      box.hidden = !video.paused || Math.abs(at - time) > BOX_SECONDS || at < start || at >= end;
    }
    timeline.querySelector(".playhead").style.left = `${Math.min(100 * time / duration, 100)}%`;
  }

  function seek(time) {
    video.currentTime = Number(time) + NUDGE;
    show(Number(time) + NUDGE);
  }

  function followLink() {
    const time = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
    if (!Number.isFinite(time)) return;
    seek(time);
    video.play().catch(() => {}); // a browser may want a click first
  }

  timeline.onclick = ({ target, clientX }) => {
    const { left, width } = timeline.getBoundingClientRect();
    seek(target.closest("button")?.dataset.start ?? duration * (clientX - left) / width);
  };
  timeline.onkeydown = (event) => {
    const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: shots.length - 1 };
    const shot = shots[next[event.key]];
    if (!shot) return;
    event.preventDefault();
    seek(shot.dataset.start);
    shot.focus();
  };
  addEventListener("click", ({ target }) => {
    if (!target.dataset.show) return;
    video.pause();
    seek(target.dataset.show);
    video.scrollIntoView({ block: "nearest" });
  });
  for (const change of ["timeupdate", "play", "pause"]) video.addEventListener(change, () => show());
  video.addEventListener("loadedmetadata", followLink, { once: true });
  addEventListener("hashchange", followLink);
  show(0);
}

if (video) control();
if (player) load(video ?? player.querySelector(".stage img")).catch(complain);
