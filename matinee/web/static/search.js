import { complain, element, onDrop, pageOf, request } from "./api.js";

async function searchBy([picture]) {
  if (!picture) return;
  const results = document.getElementById("moments");
  results.ariaBusy = true;
  try {
    const page = await pageOf(await request("POST", "/search/picture", picture));
    results.replaceChildren(...page.getElementById("moments").children);
    document.querySelector(".asking [name=text]").value = "";
    document.getElementById("example").replaceChildren(
      element("img", { className: "frame", src: URL.createObjectURL(picture), alt: "" }),
      element("p", {}, "Shots like your picture"),
    );
  } catch (error) {
    complain(error);
  }
  results.ariaBusy = false;
}

onDrop(searchBy);
addEventListener("paste", (event) => searchBy(event.clipboardData.files));
document.querySelector(".asking [type=file]").onchange = ({ target }) => searchBy(target.files);
