// One line of text, which Enter hands in. See `Line` in fields.py.

function render({ model, el }) {
  const label = el.appendChild(document.createElement("label"));
  label.className = "course-field";
  label.append(model.get("description"));
  const input = label.appendChild(document.createElement("input"));
  Object.assign(input, { type: "text", placeholder: model.get("placeholder") });
  input.oninput = () => {
    model.set("value", input.value);
    model.save_changes();
  };
  // The text goes too, as a busy kernel may not have been told the last few letters.
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) model.send(input.value);
  };
  const paint = () => {
    if (document.activeElement !== input) input.value = model.get("value");
  };
  model.on("change:value", paint);
  paint();
}

export default { render };
