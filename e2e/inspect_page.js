// Looks a page of the console over, and gives a sighting.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faults = [];
  const refuse = (what, found) => found.forEach((e) => faults.push(`${what}: ${(e.outerHTML ?? e).slice(0, 200)}`));
  const own = (address) => address.origin === location.origin;

  const status = performance.getEntriesByType("navigation")[0].responseStatus;
  if (status !== 200) faults.push(`the status is ${status}: ${document.querySelector("main")?.innerText}`);
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("it scrolls sideways");
  if (all("h1").length !== 1 && !location.pathname.startsWith("/runbooks")) faults.push("it has not one heading");
  refuse("markup came alive", all(".alive, [data-alive], [href^='javascript:' i]"));
  refuse("the security policy forbids it", all("[style], style, script:not([src])"));
  refuse("it comes from outside", performance.getEntriesByType("resource").filter((r) => !own(new URL(r.name))).map((r) => r.name));
  refuse("it has no label", all("input:not([type=hidden], [hidden]), select, textarea").filter((e) => !e.labels.length && !e.ariaLabel));
  refuse("it has no name", all("main a, button:not([aria-hidden])").filter((e) => !e.textContent.trim() && !e.ariaLabel && !e.title));
  refuse("its id is not unique", all("[id]").filter((e) => document.getElementById(e.id) !== e));
  refuse("a template went wrong", document.body.innerHTML.match(/%!\w?\(.{0,40}|ZgotmplZ|&lt;no value&gt;|&lt;nil&gt;/g) ?? []);
  refuse("a time has no zone", all("time").filter((e) => /\d:\d\d/.test(e.textContent) && !/UTC|\w\/\w/.test(e.textContent)));

  const english = all("[aria-label], [title]").flatMap((e) => [e.ariaLabel, e.title]);
  for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
    if (!texts.currentNode.parentElement.closest("code, pre, textarea, noscript, .id, [lang=en]:not(html)")) english.push(texts.currentNode.data.trim());
  }
  const place = (address) => address.pathname + address.search;
  const posts = all("button:not([type=button])").filter((b) => (b.getAttribute("formmethod") ?? b.form?.getAttribute("method")) === "post" && b.closest("main"));
  return {
    Faults: faults,
    Links: all("a[href]:not(.downloads a)").map((a) => new URL(a.getAttribute("href"), document.baseURI)).filter(own).map(place),
    English: [...new Set(english.filter((text) => /[A-Za-z]{2}/.test(text ?? "")))],
    Posts: posts.map((b) => ({
      Place: place(new URL(b.getAttribute("formaction") ?? b.form.getAttribute("action") ?? location.href, document.baseURI)),
      Form: String(new URLSearchParams(new FormData(b.form, b))),
    })),
    Text: document.body.innerText + all("input, textarea").map((e) => e.value).join(" "),
  };
})();
