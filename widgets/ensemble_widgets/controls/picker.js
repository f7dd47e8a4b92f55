const PIECE = 2 ** 21;

// Everything goes in as text, never as markup.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// The options that hold every word, in groups. The group with the best match comes first.
function search(options, query) {
  const wanted = plain(query).trim();
  const groups = new Map();
  const rank = ({ value, title }) => {
    const names = [plain(title), plain(value ?? "").replace(/^\w+:/, "")];
    const tests = [name => name === wanted, name => name.startsWith(wanted), n => n.includes(wanted)];
    return [...tests, () => true].findIndex(test => names.some(test));
  };
  const found = options.filter(one =>
    wanted.split(/\s+/).every(word => plain(Object.values(one).join(" ")).includes(word))
  );
  for (const one of wanted ? found.sort((a, b) => rank(a) - rank(b)) : found) {
    groups.set(one.group, [...(groups.get(one.group) ?? []), one]);
  }
  return groups;
}

async function upload(model, file, say) {
  for (let at = 0; at < file.size || !at; at += PIECE) {
    say(`${Math.round((100 * at) / (file.size || 1))}%`);
    const piece = await file.slice(at, at + PIECE).arrayBuffer();
    const answer = new Promise(done => model.on("msg:custom", done));
    model.send({ upload: file.name, at, of: file.size }, undefined, [piece]);
    const { failed } = await answer;
    model.off("msg:custom");
    if (failed) return alert(failed);
  }
}

function render({ model, el }) {
  const id = `ew-${Math.random().toString(36).slice(2)}`;
  const takesFiles = model.get("takes_files");
  const label = make("label", { htmlFor: id });
  const button = make("button", { id, type: "button", ariaHasPopup: "listbox" });
  const input = make("input", {
    type: "text",
    role: "combobox",
    ariaLabel: "Search",
    placeholder: takesFiles ? "Search, or type a path" : "Search",
    spellcheck: false,
    autocomplete: "off"
  });
  const list = make("div", { role: "listbox", id: `${id}-list`, tabIndex: -1 });
  const menu = make("div", { popover: "auto", className: "ew-menu" }, input, list);
  input.setAttribute("aria-controls", list.id);
  button.popoverTargetElement = menu;
  el.append(label, button, menu);

  const options = () =>
    model.get("options").map(([value, title, group, about]) => ({ value, title, group, about }));
  const items = () => [...list.querySelectorAll("[role=option]")];
  const active = () => list.querySelector(".active");

  function highlight(item, block = "nearest") {
    active()?.classList.remove("active");
    item?.classList.add("active");
    item?.scrollIntoView({ block });
    input.setAttribute("aria-activedescendant", item?.id ?? "");
  }

  function fill() {
    const typed = input.value.trim();
    const groups = search(options(), typed);
    if (takesFiles && typed) groups.set("Another file", [{ value: typed, title: typed, about: "" }]);
    list.replaceChildren();
    let n = 0;
    for (const [group, members] of groups) {
      if (group) list.append(make("h5", { textContent: group }));
      for (const { value, title, about } of members) {
        const item = make("div", { role: "option", id: `${id}-${n++}`, ariaLabel: title });
        item.append(make("b", { textContent: title }), make("small", { textContent: about }));
        item.ariaSelected = value === model.get("value");
        item.onclick = () => {
          menu.hidePopover();
          button.focus();
          model.send({ choose: value });
        };
        list.append(item);
      }
    }
    if (!n) list.append(make("p", { textContent: typed ? "Nothing matches." : "No file is near." }));
    highlight((!typed && list.querySelector("[aria-selected=true]")) || items()[0]);
  }

  function place() {
    const box = button.getBoundingClientRect();
    const [below, above] = [innerHeight - box.bottom - 12, box.top - 12];
    const down = below >= Math.min(above, 300);
    const width = Math.min(Math.max(box.width, 380), innerWidth - 16);
    Object.assign(menu.style, {
      width: `${width}px`,
      left: `${Math.max(8, Math.min(box.left, innerWidth - width - 8))}px`,
      top: down ? `${box.bottom + 2}px` : "auto",
      bottom: down ? "auto" : `${innerHeight - box.top + 2}px`,
      maxHeight: `${Math.min(down ? below : above, 480)}px`
    });
  }

  function open(typed = "") {
    if (takesFiles) model.send({ list: true });
    input.value = typed;
    place();
    menu.showPopover();
    fill();
    input.focus({ preventScroll: true });
  }

  function draw() {
    const value = model.get("value");
    const chosen = options().find(one => one.value === value);
    label.textContent = model.get("description");
    button.textContent = (takesFiles ? value : chosen?.title) ?? value ?? model.get("placeholder");
    button.title = takesFiles ? value ?? "" : chosen?.about ?? "";
    button.classList.toggle("unset", !chosen && value === null);
    if (menu.matches(":popover-open")) fill();
  }

  button.onclick = event => {
    if (menu.matches(":popover-open")) return; // the browser closes it
    event.preventDefault();
    open();
  };
  button.onkeydown = event => {
    const letter = /^\S$/u.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
    if (letter || event.key === "ArrowDown") {
      event.preventDefault();
      open(letter ? event.key : "");
    }
  };
  input.oninput = fill;
  input.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) highlight(items().at((items().indexOf(active()) + step) % items().length));
    else if (event.key === "Enter") active()?.click();
    else if (event.key === "Escape" || event.key === "Tab") (menu.hidePopover(), button.focus());
    else return;
    if (event.key !== "Tab") event.preventDefault();
  };

  if (takesFiles) {
    const chooser = make("input", { type: "file", hidden: true });
    const start = make("button", { type: "button", className: "upload", textContent: "Upload" });
    start.onclick = () => chooser.click();
    chooser.onchange = async () => {
      start.disabled = true;
      await upload(model, chooser.files[0], text => (start.textContent = text));
      Object.assign(start, { disabled: false, textContent: "Upload" });
      chooser.value = "";
    };
    el.append(start, chooser);
  }

  const changes = ["value", "options", "description", "placeholder"].map(name => `change:${name}`);
  changes.forEach(change => model.on(change, draw));
  draw();
  return () => changes.forEach(change => model.off(change, draw));
}

export default { render };
