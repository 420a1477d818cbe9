// Shows, word by word, where the captioner looked.

import { api, complain, element } from "./api.js";

const DARKEST = 215;

/** A pixel for each cell. The browser smooths it as it stretches it over the keyframe. */
function veil(canvas, weights) {
  [canvas.width, canvas.height] = [weights[0].length, weights.length];
  const pixels = weights.flat().flatMap((weight) => [0, 0, 0, DARKEST * (1 - weight)]);
  const image = new ImageData(Uint8ClampedArray.from(pixels), canvas.width);
  canvas.getContext("2d").putImageData(image, 0, 0);
}

async function open({ looks, frame }) {
  const canvas = element("canvas");
  const words = (await api("GET", looks)).map(({ word, weights }) => {
    function point() {
      for (const each of words) each.ariaPressed = each === this;
      veil(canvas, weights);
    }
    return element("button", { onfocus: point, onpointerenter: point }, word);
  });
  const close = element("button", { className: "push", onclick: () => dialog.close() }, "Close");
  const dialog = element(
    "dialog",
    { className: "looks", ariaLabel: "Where the captioner looked", onclose: () => dialog.remove() },
    element("figure", {}, element("img", { src: frame, alt: "" }), canvas),
    element("p", { className: "row" }, ...words, close),
  );
  document.body.append(dialog);
  dialog.showModal();
}

addEventListener("click", ({ target }) => target.dataset.looks && open(target.dataset).catch(complain));
