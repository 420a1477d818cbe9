// The dialog that adds a person or their photos. Each photo goes by itself, and may be refused.

import { api } from "./api.js";
import { refresh } from "./live.js";

const dialog = document.getElementById("enrolment");
const form = dialog.querySelector("form");
const problem = form.querySelector(".error");
const isChanged = (field) => field.value !== field.defaultValue;

/** Resolves with the reasons for any refusals. */
async function enrol({ name, description, aliases, photos }) {
  const person = await api("POST", "/api/people", {
    name: name.value,
    description: isChanged(description) ? description.value : null,
    aliases: isChanged(aliases) ? aliases.value.split(",").filter((each) => each.trim()) : null,
  });
  if (name.defaultValue) for (const each of [description, aliases]) each.defaultValue = each.value;
  const address = `/api/headshots?${new URLSearchParams({ person: person.name })}`;
  const refusals = [];
  for (const file of photos.files) {
    await api("POST", address, file).catch((error) => refusals.push(`${file.name}: ${error.message}`));
  }
  return refusals;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = true;
  const problems = await enrol(form.elements).catch((error) => [error.message]);
  form.ariaBusy = false;
  problem.textContent = problems.join("\n");
  if (!problems.length) dialog.close();
  await refresh();
});

addEventListener("click", ({ target }) => {
  if (!("enrols" in target.dataset)) return;
  form.reset();
  problem.replaceChildren();
  dialog.showModal();
});
