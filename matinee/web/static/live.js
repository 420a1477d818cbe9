// Parts of a page marked `data-live` are drawn again by the server: after a change, and while one
// of them has `data-every`, every so many seconds.

import { pageOf, request, toast } from "./api.js";

const drawn = new Map();
let timer;
let turn = 0;

function settle() {
  for (const time of document.querySelectorAll("time")) {
    const format = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString([], format);
  }
  clearTimeout(timer);
  const seconds = document.querySelector("[data-every]")?.dataset.every;
  if (seconds) timer = setTimeout(() => (document.hidden ? settle() : refresh()), 1000 * seconds);
}

export async function refresh() {
  const own = ++turn;
  const page = await request("GET", location.href).then(pageOf, (error) => {
    if (error.status === 404) location.reload();
    else toast(`This page may be out of date. ${error.message}`, true);
  });
  if (own !== turn) return; // a later answer is on its way
  const isEditing = document.querySelector("dialog[open]");
  for (const part of page ? document.querySelectorAll("[data-live]") : []) {
    const next = page.getElementById(part.id);
    if (!next && "reloads" in part.dataset && !isEditing) location.reload();
    if (next && next.outerHTML !== drawn.get(part.id)) replace(part, next);
  }
  settle();
}

function replace(part, next) {
  drawn.set(part.id, next.outerHTML);
  const focused = part.contains(document.activeElement) && document.activeElement;
  const [before, after] = [part, next].map((each) => each.querySelectorAll("details"));
  if (before.length === after.length) after.forEach((each, n) => (each.open = before[n].open));
  part.replaceWith(next);
  if (!focused) return;
  const href = focused.getAttribute("href");
  const twin = href ? next.querySelector(`[href="${CSS.escape(href)}"]`) : document.getElementById(focused.id);
  twin?.focus({ preventScroll: true });
}

for (const part of document.querySelectorAll("[data-live]")) drawn.set(part.id, part.outerHTML);
settle();
