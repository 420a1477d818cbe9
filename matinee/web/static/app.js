// A button or form with `data-send="METHOD ADDRESS"` calls the API, and the page then catches up.

import { api, complain, isTyping, toast } from "./api.js";
import { refresh } from "./live.js";

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if ("list" in field.dataset) return field.value.split(",").map((each) => each.trim()).filter(Boolean);
  if (field.value === "") return null;
  return field.type === "number" ? field.valueAsNumber : field.value;
}

/** Only what was changed, so that nobody overwrites a colleague's correction of something else. */
function changesIn(form) {
  const body = {};
  for (const field of form.elements) {
    if (!field.name || (field.type !== "checkbox" && field.value === field.defaultValue)) continue;
    const [outer, inner] = field.name.split(".");
    body[outer] = inner ? { ...body[outer], [inner]: valueOf(field) } : valueOf(field);
  }
  return body;
}

async function send(sender, body) {
  const { send, then, done } = sender.dataset;
  sender.ariaBusy = true;
  try {
    await api(...send.split(" "), body);
  } finally {
    sender.ariaBusy = false;
  }
  if (then) return location.assign(then);
  sender.closest("dialog")?.close();
  await refresh();
  if (done) toast(done);
}

async function edit(id) {
  const trailer = await api("GET", `/api/trailers/${id}`);
  const form = document.querySelector("#editor form");
  form.dataset.send = `PATCH /api/trailers/${id}`;
  for (const field of form.querySelectorAll("[name]")) {
    field.defaultValue = [trailer[field.name] ?? ""].flat().join(", ");
  }
  const guesses = trailer.predicted_genres.slice(0, 2).map((each) => each.label);
  form.elements.genres.placeholder = guesses.join(", ");
  form.querySelector(".error").replaceChildren();
  form.reset();
  form.closest("dialog").showModal();
}

addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  const button = target.closest("button");
  if (!button || button.ariaBusy === "true") return;
  const given = button.dataset;
  if ("close" in given) button.closest("dialog").close();
  if (given.edit) edit(given.edit).catch(complain);
  if (given.send && (!given.confirm || confirm(given.confirm))) {
    send(button, given.body && JSON.parse(given.body)).catch(complain);
  }
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.send) return;
  event.preventDefault();
  const problem = form.querySelector(".error");
  problem.replaceChildren();
  send(form, changesIn(form)).then(() => form.reset(), (error) => problem.append(error.message));
});

// With a keyboard, each arrow changes a list's value, so there the Filter button does it.
let isPointing = false;
addEventListener("pointerdown", () => (isPointing = true));
addEventListener("change", ({ target }) => {
  if (isPointing && "submits" in target.dataset) target.form.requestSubmit();
});

addEventListener("keydown", (event) => {
  isPointing = false;
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (event.key !== "/" || isTyping(event)) return;
  event.preventDefault();
  const box = document.querySelector("[role=search] input");
  if (box?.checkVisibility()) box.focus();
  else location.assign("/search");
});
