// Several lines of text, which Ctrl+Enter hands in. See text_area.py.

function render({ model, el }) {
  const label = el.appendChild(document.createElement("label"));
  label.className = "course-field";
  label.append(model.get("description"));
  const input = label.appendChild(document.createElement("textarea"));
  Object.assign(input, { placeholder: model.get("placeholder"), rows: model.get("rows") });
  input.spellcheck = false;
  // A huge message would close the connection to the kernel. An emoji takes two places.
  const text = () => {
    const enough = model.get("most_characters") + 1;
    return [...input.value.slice(0, 2 * enough)].slice(0, enough).join("");
  };
  input.oninput = () => {
    model.set("value", text());
    model.save_changes();
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) model.send(text());
  };
  const paint = () => {
    if (document.activeElement !== input) input.value = model.get("value");
  };
  model.on("change:value", paint);
  paint();
}

export default { render };
