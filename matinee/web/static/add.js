import { api, complain, element, onDrop, proof, toast } from "./api.js";
import { refresh } from "./live.js";

const LIST = /\.(csv|tsv|tab|txt|jsonl|ndjson|json|xlsx|xlsm|xls|ods|numbers)$/i;
const REFUSALS_SHOWN = 50;
const notes = document.getElementById("notes");

function note(...content) {
  return notes.appendChild(element("li", {}, ...content));
}

const problem = (source, reason) =>
  note(element("b", {}, source), element("span", { className: "error" }, reason));

/** `force` sends the same again, with leave to bring back what was taken down. */
function report(records, force) {
  const refused = records.filter((each) => each.id === null);
  for (const each of refused.slice(0, REFUSALS_SHOWN)) {
    const [reason, wasRemoved] = each.error.split(/[^.]*--force/);
    const said = problem(each.source, reason);
    const onclick = () => {
      said.remove();
      force(each.source);
    };
    if (wasRemoved !== undefined && force) said.append(element("button", { onclick }, "Bring it back"));
  }
  if (refused.length > REFUSALS_SHOWN) note(`And ${refused.length - REFUSALS_SHOWN} more.`);
  const known = records.filter((each) => each.state === "done").length;
  const counts = { added: records.length - refused.length - known, "here already": known, refused: refused.length };
  const said = Object.entries(counts).filter(([, count]) => count);
  toast(said.map(([what, count]) => `${count.toLocaleString()} ${what}`).join(", "));
  refresh();
}

/** Not `fetch`, which cannot tell how much has been sent. */
function upload(address, file, bar) {
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    sending.open("POST", address);
    for (const header of Object.entries(proof)) sending.setRequestHeader(...header);
    sending.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    sending.onloadend = () => {
      if (sending.status === 200) resolve([sending.response].flat());
      else reject(new Error(sending.response?.error ?? "The upload was broken off."));
    };
    sending.send(file);
  });
}

async function addFile(file, options) {
  const bar = element("progress", { value: 0 });
  const line = note(element("b", {}, file.name), bar);
  const query = new URLSearchParams({ name: file.name, ...options });
  try {
    const isList = LIST.test(file.name);
    const records = await upload(`/api/${isList ? "lists" : "uploads"}?${query}`, file, bar);
    report(records, !isList && (() => addFile(file, { force: true })));
  } catch (error) {
    const [reason, needsColumn] = error.message.split(/[^.]*--column/);
    const said = problem(file.name, reason);
    if (needsColumn !== undefined) said.append(columnForm(file, said));
  } finally {
    line.remove();
  }
}

function columnForm(file, said) {
  const column = element("input", { placeholder: "Column", ariaLabel: "The column of links", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    said.remove();
    addFile(file, { column: column.value });
  };
  return element("form", { className: "row", onsubmit }, column, element("button", {}, "Use this column"));
}

async function addFiles(files) {
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  notes.replaceChildren();
  for (const file of files) await addFile(file, { urgent: files.length === 1 });
  removeEventListener("beforeunload", stay);
}

async function addLinks(links, force) {
  const records = await api("POST", "/api/trailers", { links, force });
  // A source is shown without its secrets, so the link itself is found by how it begins.
  const linkOf = (source) => links.find((link) => link.trim().startsWith(source.split("***")[0])) ?? source;
  report(records, (source) => addLinks([linkOf(source)], true).catch(complain));
}

if (notes) {
  onDrop(addFiles);
  document.querySelector("#drop input").onchange = ({ target }) => {
    addFiles([...target.files]);
    target.value = "";
  };
  document.getElementById("links").onsubmit = (event) => {
    event.preventDefault();
    notes.replaceChildren();
    const links = document.getElementById("pasted").value.split(/\n|\s+(?=https?:)/);
    addLinks(links, false).then(() => event.target.reset(), complain);
  };
}
