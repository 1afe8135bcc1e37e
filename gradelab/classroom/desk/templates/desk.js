"use strict";
const home = document.body.dataset.home;
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isTextField = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const unsaved = new Set(); // Forms that were changed since the page was opened.

// Saving. A form that is refused stays as it is, so nothing typed is lost.

async function post(address, fields) {
  try {
    const response = await fetch(address, { method: "POST", body: new URLSearchParams(fields) });
    return await response.json();
  } catch {
    return { error: "Not saved: the desk has closed. Start review again, and open the address that it prints." };
  }
}

async function save(form, next = form.dataset.next) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".refusal")?.remove();
  const reply = await post(form.action, new FormData(form));
  if (reply.error) {
    form.ariaBusy = null;
    form.append(Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: reply.error }));
    return;
  }
  unsaved.delete(form);
  if (reply.line) sessionStorage.saved = JSON.stringify({ line: reply.line, page: location.href });
  if (next && !reply.conflict && !unsaved.size) location.assign(next);
  else reloadKeepingDrafts();
}

// Text typed into the page's other forms is put back after the reload.
const nameOf = (form) => all("[type=hidden]:not([name=seen])", form).map((field) => field.value).join();
const editable = (form) => all("textarea, select, input:not([type=hidden])", form);

function reloadKeepingDrafts() {
  const draftOf = (form) => editable(form).map((field) => [field.name, field.value, field.checked]);
  sessionStorage.drafts = JSON.stringify([...unsaved].map((form) => [nameOf(form), draftOf(form)]));
  unsaved.clear();
  location.reload();
}

const drafts = new Map(JSON.parse(sessionStorage.drafts ?? "[]"));
sessionStorage.removeItem("drafts");
for (const form of all("form[method=post]")) {
  for (const [name, value, checked] of drafts.get(nameOf(form)) ?? []) {
    const field = editable(form).find((each) => each.name === name && (isTextField(each) || each.value === value));
    if (field) Object.assign(field, { value, checked });
    unsaved.add(form);
  }
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  save(event.target);
});
document.addEventListener("input", ({ target: { form } }) => {
  if (form?.method !== "post") return;
  const isChanged = (field) => field.matches("select") ? false
    : isTextField(field) ? field.value !== field.defaultValue : field.checked !== field.defaultChecked;
  if (editable(form).some(isChanged)) unsaved.add(form);
  else unsaved.delete(form);
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

// A page that shows "the next one" gets a lasting address, so that a reload shows the same one.
const lasting = one("[data-address]");
if (lasting) history.replaceState(null, "", lasting.dataset.address);

const saved = JSON.parse(sessionStorage.saved ?? "null");
sessionStorage.removeItem("saved");
if (saved) {
  one("#saved").hidden = false;
  one("#saved button").onclick = async () => {
    const reply = await post(`${home}undo`, { line: saved.line });
    if (reply.error) one("#saved").textContent = reply.error;
    else if (saved.page === location.href) reloadKeepingDrafts();
    else location.assign(saved.page);
  };
}

async function showStatus() {
  const status = await fetch(`${home}status`).then((response) => response.json()).catch(() => null);
  if (!status) return;
  one("#status").classList.toggle("short", Boolean(status.error));
  one("#status").textContent = status.error ? `The gradebook is behind. ${status.error}`
    : status.behind ? "Updating the gradebook…" : "Gradebook up to date";
  if (status.behind) setTimeout(showStatus, 500);
}
showStatus();

// Keys.

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (isTextField(target)) {
    if (key === "Escape") target.blur();
    if (key === "Enter" && target.matches("textarea") && !event.shiftKey) {
      event.preventDefault();
      target.form.requestSubmit();
    }
    return;
  }
  // Some keyboards type brackets with AltGr, which arrives as Ctrl and Alt together.
  if (event.metaKey || event.ctrlKey !== event.altKey) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const control = all("[data-key]").find((each) => each.dataset.key === key && each.checkVisibility());
  if (!control) return;
  event.preventDefault();
  if (isTextField(control)) {
    control.focus();
    if (control.matches("input")) control.select();
  } else control.click();
});

// Code: the lines that raised are tinted, and a click on a line moves the comment form there.

const numberOf = (line) => line.parentNode.start + [...line.parentNode.children].indexOf(line);
const commentForm = one("form[data-kind=comment]");
for (const file of all(".file")) {
  const lines = all(".code > li", file);
  for (const number of file.dataset.raisedAt.split(" ")) lines[number - 1]?.classList.add("raised");
  file.addEventListener("click", ({ target }) => {
    const line = target.closest(".code > li");
    if (!commentForm || !line || target.closest("form") || !getSelection().isCollapsed) return;
    commentForm.elements.file.value = file.dataset.file;
    commentForm.elements.line.value = numberOf(line);
    line.append(commentForm);
    commentForm.elements.text.focus();
  });
}

// The table of sums comes from the feedback page, which has every exercise on one page.
for (const link of all("#sums a[href^='#exercise-']")) link.href = `?exercise=${link.hash.slice("#exercise-".length)}`;

// Marking.

const marking = one("form.marking");
if (marking) {
  const items = all("[name=item]", marking), none = marking.elements.none, sum = one("output");
  const showSum = () => {
    const chosen = items.filter((item) => item.checked);
    const points = chosen.reduce((total, item) => total + Number(item.dataset.worth), 0);
    sum.value = chosen.length || none.checked ? +Math.min(Math.max(points, 0), sum.dataset.maximum).toFixed(4) : "–";
  };
  marking.addEventListener("input", ({ target }) => {
    if (target === none) items.forEach((item) => (item.checked = false));
    else if (items.includes(target)) none.checked = false;
    showSum();
  });
  showSum();
  // Moving to another answer saves this one.
  for (const link of all("#answer a[data-key]")) {
    link.onclick = (event) => {
      if (!unsaved.has(marking)) return;
      event.preventDefault();
      save(marking, link.href);
    };
  }
  one("#names").onclick = ({ currentTarget: button }) => {
    document.cookie = `gradelab-names=${button.ariaPressed === "true" ? "shown" : "hidden"}; path=/; SameSite=Strict`;
    reloadKeepingDrafts();
  };
}
one(".side [aria-current]")?.scrollIntoView({ block: "nearest" });
