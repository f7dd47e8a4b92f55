// The model outlives its views, so a file is saved once however many of them are open.
function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(buffers));
    link.download = message.download;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}

function render({ model, el }) {
  const draw = () => {
    // Keep the open sections and the keyboard's place across a redraw.
    const open = [...el.querySelectorAll("details")].map(one => one.open);
    const clickable = () => [...el.querySelectorAll("[data-send]")];
    const focused = clickable().indexOf(document.activeElement);
    el.innerHTML = model.get("value");
    el.querySelectorAll("details").forEach((one, i) => (one.open = open[i] ?? one.open));
    clickable()[focused]?.focus({ preventScroll: true });
  };
  el.addEventListener("click", event => {
    const target = event.target.closest("[data-send]");
    if (target) model.send(JSON.parse(target.dataset.send));
  });
  model.on("change:value", draw);
  draw();
  return () => model.off("change:value", draw);
}

export default { initialize, render };
