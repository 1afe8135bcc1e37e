"use strict";
const home = document.body.dataset.home;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isTextField = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const editable = (form) => all("textarea, select, input:not([type=hidden])", form);
const nameOf = (form) => all("[type=hidden]:not([name=seen])", form).map((field) => field.value).join();
const CLOSED = "The desk has closed. Start review again, and open the address that it prints.";
const SECONDS_SAVED_SHOWS = 6;

// A page is fetched and swapped in, so that this script lives on and can keep the keys typed meanwhile.

const typedAhead = [];
let isBusy = false;

async function whileBusy(work) {
  if (isBusy) return;
  isBusy = document.documentElement.ariaBusy = true;
  try {
    await work();
  } catch (refusal) {
    typedAhead.length = 0; // They were meant for a page that did not come.
    tell(refusal instanceof TypeError ? CLOSED : refusal.message, "short");
  }
  isBusy = document.documentElement.ariaBusy = false;
  while (typedAhead.length && !isBusy) replay(typedAhead.shift());
}

// Text typed into the page's forms is put back into the same forms of the new page.
async function show(address, savedForm = null) {
  const response = await fetch(address), page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(page.body.textContent.trim());
  const drafts = new Map(unsaved().filter((form) => form !== savedForm).map((form) => [nameOf(form), editable(form)]));
  const isSame = address === location.href, opened = all("details").map((each) => each.open);
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (isSame && opened.length === all("details").length) all("details").forEach((each, at) => (each.open = opened[at]));
  if (!isSame) {
    history.pushState(null, "", address);
    scrollTo(0, 0);
  }
  for (const form of all("form[method=post]")) {
    for (const { name, value, checked } of drafts.get(nameOf(form)) ?? []) {
      const field = editable(form).find((each) => each.name === name && (isTextField(each) || each.value === value));
      if (field) Object.assign(field, { value, checked });
    }
  }
  prepare();
}
addEventListener("popstate", () => location.reload());

const isChanged = (field) => isTextField(field) ? !field.matches("select") && field.value !== field.defaultValue
  : field.name !== "team" && field.checked !== field.defaultChecked;
const unsaved = () => all("form[method=post]").filter((form) => editable(form).some(isChanged));
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

// Saving. A form that is refused stays as it is, so nothing typed is lost.

let undoLast = null;
const post = async (address, fields) => (await fetch(address, { method: "POST", body: new URLSearchParams(fields) })).json();

const save = (form, next = form.dataset.next) => whileBusy(async () => {
  one(".refusal", form)?.remove();
  const reply = await post(form.getAttribute("action"), new FormData(form)), page = location.href;
  if (reply.error) {
    typedAhead.length = 0;
    form.append(Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: reply.error }));
    return;
  }
  const moveOn = next && !reply.conflict && unsaved().every((each) => each === form);
  if (reply.conflict) typedAhead.length = 0;
  await show(moveOn ? next : page, form);
  undoLast = reply.lines.length ? () => undo(reply.lines, page) : null;
  tell(reply.message);
});

const undo = (lines, page) => whileBusy(async () => {
  const reply = await post(`${home}undo`, lines.map((line) => ["line", line]));
  if (reply.error) throw new Error(reply.error);
  undoLast = null;
  await show(page);
  tell(reply.message);
});

function tell(message, className = "") {
  const notice = one("#saved");
  if (!notice) return;
  Object.assign(notice, { hidden: false, className });
  one("span", notice).textContent = message;
  Object.assign(one("button", notice), { hidden: !undoLast || className, onclick: undoLast });
  if (!className) setTimeout(() => (notice.hidden = true), SECONDS_SAVED_SHOWS * 1000);
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  save(event.target);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-key]"), marking = one("form.marking");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const savesMark = link.closest("#answer") && unsaved().includes(marking); // Moving on saves this answer's mark.
  if (!savesMark && unsaved().length) return; // The browser then asks before it leaves.
  event.preventDefault();
  undoLast = null;
  if (savesMark) save(marking, link.href);
  else whileBusy(() => show(link.href));
});

async function showStatus(place = one("#status")) {
  const status = await fetch(`${home}status`).then((response) => response.json()).catch(() => null);
  if (!status || !place?.isConnected) return;
  place.classList.toggle("short", Boolean(status.error));
  place.textContent = status.error ? `The gradebook is behind. ${status.error}`
    : status.behind ? "Updating the gradebook…" : "Gradebook up to date";
  if (status.behind) setTimeout(showStatus, 500, place);
}

// Keys.

document.addEventListener("keydown", (event) => {
  // Some keyboards type brackets with AltGr, which arrives as Ctrl and Alt together.
  if (event.isComposing || event.metaKey || event.ctrlKey !== event.altKey) return;
  if (isBusy && /^(.|Enter|Tab|Backspace|Escape)$/u.test(event.key)) typedAhead.push(event);
  else if (!press(event)) return;
  event.preventDefault();
});

// Returns whether the key is one of the desk's.
function press({ key, shiftKey }) {
  const target = document.activeElement;
  if (isTextField(target)) {
    const saves = key === "Enter" && !shiftKey && target.form?.method === "post" && !target.matches("select");
    if (key === "Escape") target.blur();
    if (saves) target.form.requestSubmit();
    return saves;
  }
  if (key === "Enter" && target.matches("a, button, summary")) return false;
  if (key === "u" && undoLast) return Boolean(undoLast());
  const control = all("[data-key]").find((each) => each.dataset.key === key && each.checkVisibility());
  if (!control) return false;
  if (isTextField(control)) control.focus();
  if (control.matches("input:not([type=checkbox])")) control.select();
  else if (!isTextField(control)) control.click();
  return true;
}

// Does what the browser would have done with a key that was typed while a page loaded.
function replay(event) {
  const field = document.activeElement;
  if (press(event) || !isTextField(field) || event.key === "Escape") return;
  if (event.key === "Tab") editable(field.form)[editable(field.form).indexOf(field) + 1]?.focus();
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key === "Enter" && !field.matches("textarea")) field.form.requestSubmit();
  else document.execCommand("insertText", false, event.key === "Enter" ? "\n" : event.key);
}

// Each page.

function prepare() {
  // A page that shows "the next one" gets a lasting address, so that a reload shows the same one.
  history.replaceState(null, "", one("[data-address]")?.dataset.address);
  // The table of sums comes from the feedback page, which has every exercise on one page.
  for (const link of all("#sums a[href^='#exercise-']")) link.href = `?exercise=${link.hash.slice("#exercise-".length)}`;
  all(".file").forEach(prepareCode);
  all("form.marking").forEach(prepareMarking);
  one(".side [aria-current]")?.scrollIntoView({ block: "nearest" });
  showStatus();
}

// The lines that raised are tinted, and a click on a line moves the comment form there.
function prepareCode(file) {
  const lines = all(".code > li", file), commentForm = one("form[data-kind=comment]");
  for (const number of file.dataset.raisedAt.split(" ")) lines[number - 1]?.classList.add("raised");
  file.addEventListener("click", ({ target }) => {
    const line = target.closest(".code > li");
    if (!commentForm || !line || target.closest("form") || !getSelection().isCollapsed) return;
    commentForm.elements.file.value = file.dataset.file;
    commentForm.elements.line.value = line.parentNode.start + [...line.parentNode.children].indexOf(line);
    line.append(commentForm);
    commentForm.elements.text.focus();
  });
}

function prepareMarking(form) {
  const items = all("[name=item]", form), none = one("[name=none]", form), other = one("[name=points]", form), sum = one("output", form);
  const showSum = () => {
    const chosen = items.filter((item) => item.checked);
    const points = chosen.reduce((total, item) => total + Number(item.dataset.worth), Number(other.value.replace(",", ".")) || 0);
    sum.value = chosen.length || none.checked || other.value ? +Math.min(Math.max(points, 0), sum.dataset.maximum).toFixed(4) : "–";
  };
  form.addEventListener("input", ({ target }) => {
    if (target === none) {
      items.forEach((item) => (item.checked = false));
      other.value = "";
    } else if (target.name !== "comment") none.checked = false;
    showSum();
  });
  showSum();
  one("#names").onclick = ({ currentTarget: button }) => {
    document.cookie = `gradelab-names=${button.ariaPressed === "true" ? "shown" : "hidden"}; path=/; SameSite=Strict`;
    whileBusy(() => show(location.href));
  };
}

prepare();
