"use strict";
const NUMBER = { pattern: /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/, advice: "Give a number, such as 1250.50." };
const TYPES = {
  string: { pattern: /^/, isQuoted: true },
  number: NUMBER,
  decimal: { ...NUMBER, isQuoted: true },
  integer: { pattern: /^-?(0|[1-9]\d*)$/, advice: "Give a whole number, such as 1250." },
  boolean: { pattern: /^(true|false)$/, advice: "Give true or false." },
  date: { pattern: /^\d{4}-\d\d-\d\d$/, advice: "Give year, month and day, such as 2027-03-31.", isQuoted: true },
};
const fields = [...document.querySelectorAll(".field")];
const filter = document.querySelector("input");
const hint = document.getElementById("hint");
const entry = document.getElementById("entry");
const problem = document.getElementById("problem");
const button = (id) => document.getElementById(id);
const main = document.querySelector("main");
let current = null;
let marks = [];
// For each path, the JSON of its new value. As text, since a number may be too long for JavaScript.
const changes = new Map();
const removedRows = new Set();

// Tab stops at one field only, so that it need not pass thousands.
function makeTabStop(field) {
  document.querySelector('.field[tabindex="0"]')?.setAttribute("tabindex", "-1");
  field?.setAttribute("tabindex", "0");
}

function clearMarks() {
  for (const made of marks) {
    const parent = made.parentNode;
    made.replaceWith(...made.childNodes);
    parent.normalize();
  }
  marks = [];
}

// Returns the text node that holds an offset into a <pre>, and the offset in that node.
function pointIn(pre, offset, isEnd) {
  const walker = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT);
  let node = walker.nextNode();
  while (offset > node.length || (offset === node.length && !isEnd)) {
    offset -= node.length;
    node = walker.nextNode();
  }
  return [node, offset];
}

function draw(tag, sheetIndex, box, stretch) {
  const sheet = document.getElementById("s" + sheetIndex);
  if (!box && !stretch) return null;
  const made = document.createElement(tag);
  if (box) {
    const [left, top, width, height] = box.split(",").map((share) => share + "%");
    Object.assign(made.style, { left, top, width, height });
    sheet.querySelector(".paper").append(made);
  } else {
    const [start, end] = stretch.split(",").map(Number);
    const pre = sheet.querySelector("pre");
    const range = new Range();
    range.setStart(...pointIn(pre, start, false));
    range.setEnd(...pointIn(pre, end, true));
    made.append(range.extractContents());
    range.insertNode(made);
  }
  marks.push(made);
  return made;
}

// Not scrollIntoView, which would also scroll a notebook around this page.
function bringIntoView(target) {
  const view = main.getBoundingClientRect();
  const { top, bottom } = target.getBoundingClientRect();
  if (top < view.top + 60 || bottom > view.bottom - 60) {
    main.scrollTop += top - view.top - (marks.includes(target) ? view.height / 2.5 : 0);
  }
}

function show(field) {
  current?.removeAttribute("aria-current");
  current = field;
  field.setAttribute("aria-current", "true");
  makeTabStop(field);
  showPlace(field);
  showEditor(field);
}

function showPlace(field) {
  const data = field.dataset;
  clearMarks();
  const row = draw("span", data.rowSheet, data.rowBox, data.rowStretch);
  row?.classList.add("own-row");
  const mark = draw("mark", data.sheet, data.box, data.stretch);
  mark?.classList.toggle("bad", field.classList.contains("bad"));
  const sheet = document.getElementById("s" + data.sheet);
  if (row) hint.textContent = "Its own row is marked in yellow.";
  else if (mark) hint.textContent = "";
  else hint.textContent = sheet ? "It is on this page, with no box." : "It has no place in the document.";
  const target = row ?? mark ?? sheet;
  if (target) bringIntoView(target);
}

function moveTo(field) {
  field.focus();
  show(field);
}

const visibleFields = () => fields.filter((field) => !field.hidden);
const pathOf = (field) => field.querySelector(".path").textContent;
const jsonOf = (field) => changes.get(pathOf(field)) ?? field.dataset.json;
const textOf = (json) => (json === "null" ? "" : json.startsWith('"') ? JSON.parse(json) : json);
// A <textarea> gives every line end as \n.
const isUnchanged = (field) => entry.value === textOf(field.dataset.json).replace(/\r\n?/g, "\n");
const removedRowOf = (path) => [...removedRows].find((row) => path.startsWith(row));

function showEditor(field) {
  const path = pathOf(field);
  const isRemoved = Boolean(removedRowOf(path));
  document.getElementById("editor").hidden = false;
  document.getElementById("edited").textContent = path;
  entry.value = textOf(jsonOf(field));
  entry.disabled = button("accept").disabled = button("remove").disabled = isRemoved;
  button("remove").hidden = !field.dataset.row;
  button("undo").disabled = !(isRemoved || changes.has(path));
  showEntry();
}

function showEntry() {
  problem.textContent = "";
  button("accept").textContent = isUnchanged(current) ? "Confirm" : "Correct";
}

// Returns the JSON for what was typed, or null if that is not of the field's type.
function typedJson(field) {
  const text = entry.value.trim();
  if (isUnchanged(field)) return field.dataset.json;
  if (!text) return "null";
  const { pattern, isQuoted } = TYPES[field.dataset.type];
  if (!pattern.test(text.toLowerCase())) return null;
  return isQuoted ? JSON.stringify(text) : text.toLowerCase();
}

function accept() {
  const json = typedJson(current);
  if (json === null) problem.textContent = TYPES[current.dataset.type].advice;
  else settle(json);
}

function settle(json) {
  if (removedRowOf(pathOf(current))) return;
  changes.set(pathOf(current), json);
  showChanges([current]);
  const shown = visibleFields();
  moveTo(shown[shown.indexOf(current) + 1] ?? current);
}

function removeRow() {
  const row = current.dataset.row;
  if (!row) return;
  removedRows.add(row);
  showChanges(fields.filter((field) => pathOf(field).startsWith(row)));
  moveTo(current);
}

function undo() {
  const row = removedRowOf(pathOf(current));
  if (row) removedRows.delete(row);
  else changes.delete(pathOf(current));
  showChanges(fields.filter((field) => pathOf(field).startsWith(row ?? pathOf(current))));
  moveTo(current);
}

function stateOf(field) {
  if (removedRowOf(pathOf(field))) return "removed";
  if (!changes.has(pathOf(field))) return null;
  return jsonOf(field) === field.dataset.json ? "confirmed" : "corrected";
}

function showChanges(changed) {
  for (const field of changed) {
    const status = field.querySelector(".status");
    const state = stateOf(field);
    field.dataset.status ??= status.textContent;
    field.dataset.state = state ?? "";
    status.textContent = state ?? field.dataset.status;
    field.querySelector(".value").textContent = textOf(jsonOf(field)) || "\u2014";
  }
  const count = corrections().length;
  button("save").disabled = !count;
  button("save").textContent = count ? `Save corrections (${count})` : "Save corrections";
  document.getElementById("json").textContent = correctionsAsJson();
}

// What `Extraction.correct` takes. It refuses a path inside a row that is removed.
function corrections() {
  const isInside = (row) => [...removedRows].some((other) => other !== row && row.startsWith(other));
  const rows = [...removedRows].filter((row) => !isInside(row)).map((row) => [row, "null"]);
  return [...[...changes].filter(([path]) => !removedRowOf(path)), ...rows];
}

function correctionsAsJson() {
  const lines = corrections().map(([path, json]) => `  ${JSON.stringify(path)}: ${json}`);
  return lines.length ? `{\n${lines.join(",\n")}\n}\n` : "{}";
}

function save() {
  const link = document.createElement("a");
  const name = document.querySelector("h1").textContent.split(/[\\/]/).pop();
  link.href = URL.createObjectURL(new Blob([correctionsAsJson()], { type: "application/json" }));
  link.download = `${name}.corrections.json`;
  link.click();
}

function edit() {
  entry.focus();
  entry.select();
}

function moveByKey(event) {
  const shown = visibleFields();
  const at = shown.indexOf(event.target);
  const steps = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10 };
  const next = (at < 0 ? steps : { ...steps, Home: 0, End: shown.length })[event.key];
  if (next === undefined || !shown.length) return;
  event.preventDefault();
  moveTo(shown[Math.max(0, Math.min(next, shown.length - 1))]);
}

const confirmField = () => settle(jsonOf(current));
const FIELD_KEYS = { Enter: edit, F2: edit, c: confirmField, C: confirmField, Delete: removeRow };
const ENTRY_KEYS = { Enter: accept, Escape: () => moveTo(current) };

function runKey(event, actions) {
  const action = actions[event.key];
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const isNewLine = event.key === "Enter" && event.shiftKey;
  if (!action || hasModifier || isNewLine || event.isComposing) return;
  event.preventDefault();
  action();
}

const list = document.getElementById("fields");
list.addEventListener("click", (event) => {
  const field = event.target.closest(".field");
  if (field) show(field);
});
list.addEventListener("dblclick", (event) => event.target.closest(".field") && edit());
list.addEventListener("keydown", (event) => {
  if (!event.target.matches(".field")) return;
  if (event.target !== current) show(event.target);
  moveByKey(event);
  runKey(event, FIELD_KEYS);
});
filter.addEventListener("keydown", moveByKey);
entry.addEventListener("keydown", (event) => runKey(event, ENTRY_KEYS));
entry.addEventListener("input", showEntry);
button("accept").addEventListener("click", accept);
button("remove").addEventListener("click", removeRow);
button("undo").addEventListener("click", undo);
button("save").addEventListener("click", save);
document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});

filter.addEventListener("input", () => {
  const wanted = filter.value.toLowerCase();
  for (const field of fields) field.hidden = !field.textContent.toLowerCase().includes(wanted);
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector(".field:not([hidden])");
  }
  makeTabStop(fields.find((field) => !field.hidden));
});

if (fields.length) show(fields[0]);
