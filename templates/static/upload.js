// The files of a new case: dropping, listing, checking their size, and progress. The form works without it.
"use strict";

(() => {
  const form = document.getElementById("upload");
  const input = document.getElementById("files");
  const progress = form.querySelector("progress");
  const limits = form.dataset;
  // What the form's other fields may add to the request.
  const ROOM = 2 ** 20;
  let files = [];

  function size(bytes) {
    const [unit, divisor] = bytes < 2 ** 20 ? ["kilobyte", 2 ** 10] : ["megabyte", 2 ** 20];
    const options = { style: "unit", unit, maximumFractionDigits: 1 };
    return new Intl.NumberFormat(document.documentElement.lang, options).format(bytes && Math.max(bytes / divisor, 0.1));
  }

  function line(file, fault) {
    const item = document.getElementById("chosen-file").content.cloneNode(true);
    item.querySelector("[data-name]").textContent = file.name;
    item.querySelector("[data-size]").textContent = size(file.size);
    item.querySelector("[data-fault]").textContent = fault;
    item.querySelector("button").addEventListener("click", () => {
      choose(files.filter((each) => each !== file));
      input.focus();
    });
    return item;
  }

  // A file past a limit holds the form back until it is removed, so no case opens without it unnoticed.
  function choose(chosen) {
    files = chosen;
    const transfer = new DataTransfer();
    let total = 0;
    const faults = files.map((file, index) => {
      transfer.items.add(file);
      if (file.size > limits.fileLimit) return limits.tooLarge;
      total += file.size;
      return index >= limits.mostFiles || (index && total + ROOM > limits.requestLimit) ? limits.tooMuch : "";
    });
    input.files = transfer.files;
    document.getElementById("one-each").hidden = files.length < 2;
    input.setCustomValidity(faults.find(Boolean) ?? "");
    document.getElementById("chosen").replaceChildren(...files.map((file, index) => line(file, faults[index])));
  }

  function add(more) {
    const same = (one, other) => ["name", "size", "lastModified"].every((key) => one[key] === other[key]);
    choose([...files, ...[...more].filter((file) => !files.some((each) => same(each, file)))]);
  }

  // A mail names its sender. With any other file, whom it is from is the next thing to say.
  function receive(more) {
    add(more);
    const party = form.querySelector("#fields input[list]");
    const bare = files.length > 0 && !files.some((file) => /\.(eml|msg)$/i.test(file.name));
    if (party && !party.value && bare && input.validity.valid) party.focus();
  }

  form.classList.add("is-scripted");
  add(input.files);
  input.addEventListener("change", () => receive(input.files));

  // The whole page takes a drop: one that missed the zone would replace the page with the file.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("is-dragging", name === "dragover");
      if (name === "drop") receive(event.dataTransfer.files);
    });
  }

  form.addEventListener("htmx:beforeSend", ({ target, detail }) => {
    if (target !== form) return;
    progress.value = 0;
    detail.xhr.upload.addEventListener("progress", ({ loaded, total }) => (progress.value = loaded / (total || 1)));
  });

  // The page stays a moment while the browser loads the case, and a second click would open another.
  form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    form.inert = Boolean(detail.xhr.getResponseHeader("HX-Redirect"));
    // So would going back to a form that still held the files.
    if (form.inert) choose([]);
  });
  window.addEventListener("pageshow", () => (form.inert = false));

  form.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target.id !== "fields") return;
    target.querySelector(".alert")?.scrollIntoView({ block: "center" });
    target.querySelector("[aria-invalid]")?.focus();
  });
})();
