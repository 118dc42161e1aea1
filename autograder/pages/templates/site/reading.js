// A plain page can be read without this. It checks typed numbers, and notes where the reader is.
{% include "site/place.js" %}

const lesson = document.currentScript.dataset.lesson;
function noteWhere() {
  const sections = [...document.querySelectorAll("main > section")];
  const top = sections.find((section) => section.getBoundingClientRect().bottom > innerHeight / 4);
  notePlace("..", { lesson, live: false, cell: scrollY && top ? top.id.slice("cell-".length) : "" });
}
let waiting = setTimeout(noteWhere);
addEventListener("scroll", () => {
  clearTimeout(waiting);
  waiting = setTimeout(noteWhere, 200);
});

// Reads 1024, 1,024 or 1 024, and 0.5 or 0,5. A unit after the number is ignored.
function numberIn(typed) {
  const text = typed.replace(/[\s_]|[^\d]+$/g, "").replace("−", "-");
  const hasThousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text);
  return text ? Number(text.replaceAll(",", hasThousands ? "" : ".")) : NaN;
}

function responseTo(form, number) {
  const isNear = (known) => Math.abs(known.dataset.value - number) <= +form.dataset.tolerance + 1e-9;
  const known = [...form.querySelectorAll("template")].find(isNear);
  if (known) return known.innerHTML;
  if (Number.isNaN(number)) return "<p>Type one number, in digits.</p>";
  const side = number > form.dataset.right ? "high" : "low";
  return `<div class="response wrong"><p><b>✗ Not quite.</b> That is too ${side}.</p></div>`;
}

for (const form of document.querySelectorAll("form[data-right]")) {
  form.hidden = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const number = numberIn(form.querySelector("input").value);
    form.querySelector("[aria-live]").innerHTML = responseTo(form, number);
  });
}
