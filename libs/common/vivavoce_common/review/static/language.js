// A file has no server to read `?lang=`, so it carries its body in each other language.
function translatePage() {
  const language = new URLSearchParams(location.search).get("lang")?.toLowerCase().split(/[-_]/)[0];
  const carried = document.getElementById("translations");
  if (!language || !carried) return;
  const body = new Map(Object.entries(JSON.parse(carried.textContent))).get(language);
  if (!body) return;
  const title = () => document.querySelector(".eyebrow").textContent;
  const titleBefore = title();
  document.body.innerHTML = body;
  document.documentElement.lang = language;
  document.title = document.title.replace(titleBefore, title());
}

translatePage();
