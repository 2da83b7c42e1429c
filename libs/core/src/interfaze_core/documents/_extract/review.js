"use strict";
const fields = [...document.querySelectorAll(".field")];
const filter = document.querySelector("input");
const said = document.getElementById("said");
const main = document.querySelector("main");
let current = null;
let mark = null;

// Tab stops at one field only, so that it need not pass thousands.
function makeTabStop(field) {
  document.querySelector('.field[tabindex="0"]')?.setAttribute("tabindex", "-1");
  field?.setAttribute("tabindex", "0");
}

function clearMark() {
  const parent = mark?.parentNode;
  mark?.replaceWith(...mark.childNodes);
  parent?.normalize();
  mark = null;
}

function drawMark(sheet, { box, stretch }) {
  if (!box && !stretch) return null;
  const made = document.createElement("mark");
  if (box) {
    const [left, top, width, height] = box.split(",").map((share) => share + "%");
    Object.assign(made.style, { left, top, width, height });
    sheet.querySelector(".paper").append(made);
  } else {
    const [start, end] = stretch.split(",").map(Number);
    const text = sheet.querySelector("pre").firstChild;
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, end);
    range.surroundContents(made);
  }
  return made;
}

// Not scrollIntoView, which would also scroll a notebook around this page.
function bringIntoView(target) {
  const view = main.getBoundingClientRect();
  const { top, bottom } = target.getBoundingClientRect();
  if (top < view.top + 60 || bottom > view.bottom - 60) {
    main.scrollTop += top - view.top - (target === mark ? view.height / 2.5 : 0);
  }
}

function show(field) {
  current?.removeAttribute("aria-current");
  current = field;
  field.setAttribute("aria-current", "true");
  makeTabStop(field);
  clearMark();
  const sheet = document.getElementById("s" + field.dataset.sheet);
  mark = sheet && drawMark(sheet, field.dataset);
  mark?.classList.toggle("bad", field.classList.contains("bad"));
  said.textContent = mark ? "" : sheet ? "It is on this page, with no box." : "It has no place in the document.";
  if (sheet) bringIntoView(mark ?? sheet);
}

document.querySelector("nav").addEventListener("click", (event) => {
  const field = event.target.closest(".field");
  if (field) show(field);
});

document.querySelector("nav").addEventListener("keydown", (event) => {
  const shown = fields.filter((field) => !field.hidden);
  const at = shown.indexOf(event.target);
  const steps = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10 };
  const next = (at < 0 ? steps : { ...steps, Home: 0, End: shown.length })[event.key];
  if (next === undefined || !shown.length) return;
  event.preventDefault();
  const field = shown[Math.max(0, Math.min(next, shown.length - 1))];
  field.focus();
  show(field);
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
