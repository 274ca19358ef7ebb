// The case page's conveniences: the sheet, focus after a refusal, upload progress, selection and suggestions.
"use strict";

(() => {
  const sheet = document.getElementById("sheet");
  const on = (name, listener, options) => document.addEventListener(name, listener, options);
  const FIELD = "input:not([type=hidden]), textarea, select";

  document.documentElement.classList.add("scripted");

  // A card may be replaced between the two halves of a double click, and the second must not answer its successor.
  on("click", (event) => {
    if (event.detail > 1 && event.target.closest("form[method=post] button")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, { capture: true });

  on("click", (event) => {
    const { target } = event;
    if (target.closest("[data-close]")) {
      event.preventDefault();
      sheet.close();
    }
    if (target.closest("[data-discard]")) {
      target.closest("article").remove();
      document.getElementById("cards").focus();
    }
    if (target.closest("[data-reject]")) {
      const rejection = target.closest("article").querySelector(".rejection");
      rejection.open = true;
      rejection.scrollIntoView({ block: "nearest" });
      rejection.querySelector("textarea").focus();
    }
    // A line without values is taken out of the draft. The only box that is ticked for that is a file's “Remove”.
    for (const field of target.closest("[data-empty-line]")?.parentElement.querySelectorAll(FIELD) ?? []) {
      if (field.type === "checkbox" || field.type === "radio") field.checked = field.value === "";
      else field.value = "";
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if (target.matches("[data-pick-all]")) {
      for (const box of document.querySelectorAll("[form=selection]")) box.checked = target.checked;
    }
  });

  // The button says what will happen, so it follows the chosen outcome.
  on("change", ({ target }) => {
    const chosen = target.matches("[data-accept]") && target.form.querySelector("[data-accept]:checked");
    if (chosen) target.form.querySelector("[data-accept-label]").textContent = chosen.dataset.accept;
  });

  on("htmx:beforeRequest", ({ detail: { elt } }) => elt.closest("details.menu")?.removeAttribute("open"));

  on("htmx:afterSwap", ({ target, detail }) => {
    const opening = target === sheet && !sheet.open;
    if (opening) sheet.showModal();
    target.querySelector("td.marked")?.scrollIntoView({ block: "nearest", inline: "center" });
    if (target.id === "panel" && detail.requestConfig.elt.matches("[data-reveal]")) target.scrollIntoView({ block: "nearest" });
    const refusal = target.querySelector("[data-refusal]");
    if (refusal) (target.querySelector("[aria-invalid]:not(div)") ?? refusal).focus();
    else if (target.matches("[data-answered]")) target.focus();
    // On a phone, a keyboard would cover the source that the person came to see.
    else if (opening && matchMedia("(pointer: fine)").matches) (sheet.querySelector("[data-chosen]") ?? sheet).querySelector(FIELD)?.focus();
  });

  on("case-changed", ({ target }) => {
    if (target.matches("[data-reset]")) target.reset();
    if (!sheet.contains(target)) return;
    sheet.close();
    for (const box of document.querySelectorAll("[form=selection], [data-pick-all]")) box.checked = false;
  });

  on("htmx:xhr:progress", ({ target, detail }) => {
    const bar = target.querySelector("progress.upload");
    const uploading = [...target.querySelectorAll("[type=file]")].some((field) => field.files.length);
    if (bar && uploading && detail.total) Object.assign(bar, { hidden: false, max: detail.total, value: detail.loaded });
  });

  on("htmx:afterRequest", ({ target }) => {
    for (const bar of target.querySelectorAll("progress.upload")) bar.hidden = true;
  });

  // A role has one column, so choosing it takes it off another. Arrow keys pass over roles on the way to the one
  // that is meant, so a column gets its role back if the same picker moves on.
  let taken = null;
  on("change", ({ target }) => {
    const pickers = target.closest(".column-pickers");
    if (!pickers || !target.matches("select")) return;
    if (taken?.by === target) taken.from.value = taken.role;
    const from = target.value && [...pickers.querySelectorAll("select")].find((each) => each !== target && each.value === target.value);
    taken = from ? { by: target, from, role: target.value } : null;
    if (from) from.value = "";
    const status = pickers.querySelector("[data-moved]");
    status.textContent = from ? `${target.selectedOptions[0].text}: ${status.dataset.moved} ${from.parentElement.lastChild.textContent.trim()}` : "";
  });

  let suggesting;
  async function suggest(field, words) {
    const reply = await fetch(`${field.dataset.suggest}?${new URLSearchParams({ q: words })}`, { redirect: "manual" }).catch(() => null);
    if (reply?.ok && field.list) field.list.innerHTML = await reply.text();
  }
  on("focusin", ({ target }) => target.dataset?.suggest && suggest(target, ""));
  on("input", ({ target }) => {
    clearTimeout(suggesting);
    if (target.dataset.suggest) suggesting = setTimeout(suggest, 200, target, target.value);
    const named = target.dataset.fills && document.getElementById(target.dataset.fills);
    const picked = named && [...target.list.options].find((option) => option.value === target.value);
    // A name that an earlier pick put there gives way to the next.
    if (picked && ["", named.dataset.picked].includes(named.value)) named.value = named.dataset.picked = picked.textContent;
  });

  on("keydown", ({ key, ctrlKey, metaKey, target }) => {
    if (key === "Enter" && (ctrlKey || metaKey) && target.matches(".note textarea")) target.form.requestSubmit();
  });
})();
