// Keeps the case page current. On each event it fetches the page again, and replaces the parts whose
// `data-version` has moved. A part that someone is working in waits until they have finished.
"use strict";

(() => {
  const root = document.getElementById("case");
  const byId = (id) => document.getElementById(id);
  const on = (name, listener) => document.addEventListener(name, listener);
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  const GATHER_MS = 80;
  const RETRY_MS = 700;
  const RECONNECT_MS = 5000;
  const FIELDS = "input:not([type=hidden]), textarea, select";

  let position = root.dataset.position;
  let stream, request, gathering, retry;
  let again = false;
  let pressed = false;

  function edited(field) {
    if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
    if (field.type === "file") return field.files.length > 0;
    if (field.type === "select-one") return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
    return field.type !== "search" && field.value !== field.defaultValue;
  }

  const hasWork = (part) => part.matches("[data-refused]") || all(FIELDS, part).some(edited);
  const typingIn = (part) => part.contains(document.activeElement) && document.activeElement.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const busy = (part) => pressed || typingIn(part) || part.querySelector(".htmx-request, details.menu[open]");

  // What the person did to the old part goes over to the new one.
  function replace(old, fresh) {
    const twin = (field) => field.id && fresh.querySelector(`[id="${CSS.escape(field.id)}"]`)
      || all(FIELDS, fresh).find((each) => each.name === field.name && (!["radio", "checkbox"].includes(each.type) || each.value === field.value));
    for (const field of all(FIELDS, old).filter((each) => edited(each) || old.matches("[data-refused]"))) {
      const heir = twin(field);
      if (!heir) continue;
      if (field.type === "file") heir.files = field.files;
      else Object.assign(heir, { value: field.value, checked: field.checked });
      if (field.value) heir.closest("details")?.toggleAttribute("open", true);
    }
    const focused = old.contains(document.activeElement) && document.activeElement;
    const opened = all("details[id][open]", old);
    const scrolls = [old, ...all(".scroller[id]", old)].map(({ id, scrollTop, scrollLeft }) => [id, scrollLeft, scrollTop]);
    old.replaceWith(fresh);
    htmx.process(fresh);
    for (const { id } of opened) byId(id)?.toggleAttribute("open", true);
    for (const [id, left, top] of scrolls) byId(id)?.scrollTo(left, top);
    if (focused) (byId(focused.id) ?? byId("cards")).focus({ preventScroll: true });
  }

  // Cards come and go. One that closes under someone's hands stays, unless its successor can take what they typed.
  function patchCards(page) {
    const list = byId("cards");
    const arrived = [...page.getElementById("cards").children].filter((card) => !byId(card.id)).map((card) => document.importNode(card, true));
    let held = false;
    for (const old of [...list.children].filter((card) => !page.getElementById(card.id))) {
      const working = hasWork(old) || typingIn(old);
      const successor = arrived.find((card) => old.dataset.topic && card.dataset.topic === old.dataset.topic);
      if (pressed || old.querySelector(".htmx-request")) {
        if (successor) arrived.splice(arrived.indexOf(successor), 1);
        held = true;
      } else if (successor && !typingIn(old) && !old.matches(".closed")) {
        arrived.splice(arrived.indexOf(successor), 1);
        successor.classList.add("renewed");
        replace(old, successor);
      } else if (working && old.dataset.topic) {
        old.classList.add("closed");
      } else {
        if (old.contains(document.activeElement)) list.focus({ preventScroll: true });
        old.remove();
      }
    }
    for (const card of arrived) {
      list.append(card);
      htmx.process(card);
      byId("announcer").textContent = card.querySelector("h2").textContent;
    }
    return held;
  }

  function patch(page) {
    clearTimeout(retry);
    let held = patchCards(page);
    for (const fresh of all("[data-version]", page)) {
      const old = byId(fresh.id);
      if (!old || old.dataset.version === fresh.dataset.version || old.matches("[data-answered]")) continue;
      if (busy(old)) held = true;
      else replace(old, document.importNode(fresh, true));
    }
    // With nothing left to answer here, the keyboard goes on to the next card.
    if (document.activeElement === byId("cards")) byId("next-card")?.focus({ preventScroll: true });
    document.title = page.title;
    document.dispatchEvent(new Event("case-patched"));
    if (held) retry = setTimeout(patch, RETRY_MS, page);
  }

  async function refresh() {
    if (request) return void (again = true);
    const query = location.search;
    request = new AbortController();
    try {
      // An expired sign-in redirects. The page then stays as it is, and the next action asks for the password.
      const reply = await fetch(root.dataset.page + query, { redirect: "manual", signal: request.signal });
      const page = reply.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
      if (query !== location.search) again = true;
      else if (page) patch(page);
    } catch (error) {
      // Offline, or overtaken. The stream says when to try again.
      if (!["TypeError", "AbortError"].includes(error.name)) throw error;
    } finally {
      request = null;
    }
    if (again) soon();
  }

  function soon() {
    again = false;
    gathering ??= setTimeout(() => { gathering = null; refresh(); }, GATHER_MS);
  }

  // A browser allows few connections to one host, so a tab in the background gives up its own.
  function listen() {
    stream?.close();
    if (document.hidden) return;
    const own = stream = new EventSource(`${root.dataset.page}stream/?after=${position}`);
    own.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.type === "narration") return void Object.assign(byId("narration"), { textContent: event.text, hidden: !event.text });
      position = event.id ?? position;
      soon();
    };
    own.onerror = () => {
      if (own.readyState === EventSource.CLOSED) setTimeout(() => stream === own && listen(), RECONNECT_MS);
    };
  }

  // What was fetched before the person's own step no longer holds.
  function overtake() {
    clearTimeout(retry);
    request?.abort();
    soon();
  }

  on("case-changed", overtake);
  on("htmx:afterSwap", ({ target }) => {
    if (request && !target.closest("#sheet")) overtake();
  });
  on("htmx:replacedInHistory", () => clearTimeout(retry));
  on("visibilitychange", listen);
  on("signed-in", listen);
  // Replacing what is under the pointer between press and release would swallow the click.
  on("pointerdown", () => { pressed = true; });
  for (const name of ["pointerup", "pointercancel", "contextmenu"]) on(name, () => setTimeout(() => { pressed = false; }));
  listen();
})();
