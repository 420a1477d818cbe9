import { api, complain, isTyping } from "./api.js";
import { refresh } from "./live.js";

const [pair, section, over] = ["pair", "question", "over"].map((id) => document.getElementById(id));
let question = null;
let turn = 0;

function fill(holder, { id, title }) {
  holder.querySelector("img").src = `/media/${id}/poster.jpg`;
  holder.querySelector("a").href = `/trailers/${id}`;
  holder.querySelector("b").textContent = title;
  return holder;
}

async function ask() {
  const own = ++turn;
  question = null;
  const { first, second } = pair.elements;
  const isPair = first.value !== second.value;
  const query = new URLSearchParams(new FormData(pair));
  const drawn = isPair ? await api("POST", `/api/surveys/questions?${query}`) : null;
  if (own !== turn) return;
  question = drawn;
  [section.hidden, over.hidden] = [!question, Boolean(question)];
  over.textContent = isPair
    ? "You have judged every trailer on which these two differ."
    : "Choose two different versions.";
  if (!question) return;
  fill(section.querySelector(".example"), question.trailer);
  const blank = () => document.getElementById("pick").content.cloneNode(true);
  for (const side of ["left", "right"]) {
    document.getElementById(side).replaceChildren(...question[side].map((each) => fill(blank(), each)));
  }
}

async function answer(choice) {
  if (!question) return;
  const { id } = question;
  question = null; // a double click answers once
  await api("PUT", `/api/surveys/questions/${id}`, { choice }).catch(complain);
  await Promise.all([ask(), refresh()]);
}

if (pair) {
  const buttons = section.querySelectorAll(".verdict button");
  for (const button of buttons) button.onclick = () => answer(button.value).catch(complain);
  addEventListener("keydown", (event) => {
    const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    if (isPlain && !isTyping(event) && /^[123]$/.test(event.key)) buttons[event.key - 1].click();
  });
  pair.onchange = () => ask().catch(complain);
  pair.onchange();
}
