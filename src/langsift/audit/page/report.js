"use strict";
// Customers' text only ever becomes text nodes, so nothing in a name can become markup.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
const regions = new Intl.DisplayNames("en", { type: "region" });
const countryName = (code) => (/^[A-Z]{2}$/.test(code) ? regions.of(code) : code);

const CLOUD_NAMES = 70;
const RANKED_NAMES = 10;
const TYPICAL_LIFT = 2;
const ELSEWHERE = ""; // countries that are unknown, or too small to list

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The first column is text and the others are figures. */
function table(titles, rows, whenEmpty) {
  if (!rows.length) return element("p", { className: "nothing" }, whenEmpty);
  const line = (tag, [first, ...figures]) =>
    element(
      "tr",
      {},
      element("th", { className: "long" }, first),
      ...figures.map((figure) => element(tag, { className: "n" }, figure)),
    );
  const body = element("tbody", {}, ...rows.map((row) => line("td", row)));
  return element("table", {}, element("thead", {}, line("th", titles)), body);
}

function foldLongTables() {
  for (const long of document.querySelectorAll("table[data-shown]")) {
    const rows = [...long.tBodies[0].rows];
    const rest = rows.slice(Number(long.dataset.shown));
    if (rest.length < 3) continue;
    const button = element("button", { type: "button" });
    const fold = (folded) => {
      for (const row of rest) row.hidden = folded;
      button.textContent = folded ? `Show ${rest.length} more` : "Show fewer";
      button.onclick = () => fold(!folded);
    };
    fold(true);
    long.parentElement.after(button);
  }
}

/** Puts the names on a spiral from the middle, largest first, leaving out those with no room. */
function drawCloud(cloud, names) {
  cloud.classList.toggle("empty", !names.length);
  if (!names.length) {
    const why = `No given name is shared by ${data.floor} customers here, so none is shown.`;
    cloud.replaceChildren(element("p", { className: "nothing" }, why));
    return;
  }
  const { clientWidth: width, clientHeight: height } = cloud;
  const [most, least] = [names[0].customers, names.at(-1).customers];
  const [largest, smallest] = [Math.min(52, width / 9), names.length > 20 ? 14 : 20];
  const words = names.map(({ name, customers, lift }) => {
    const weight = most > least ? ((customers - least) / (most - least)) ** 0.8 : 0.25;
    const title = `${count(customers)} customers, lift ${lift.toFixed(1)}`;
    const word = element("bdi", { title, className: lift >= TYPICAL_LIFT ? "typical" : "" }, name);
    word.style.fontSize = `${smallest + (largest - smallest) * weight}px`;
    return word;
  });
  cloud.replaceChildren(...words);
  const sizes = words.map((word) => [word.offsetWidth + 10, word.offsetHeight + 2]);
  const taken = [];
  words.forEach((word, rank) => {
    const [across, down] = sizes[rank];
    for (let turn = 0; turn < 260; turn += 0.1) {
      const angle = turn + rank * 2.4;
      const x = (width - across) / 2 + (width / 520) * turn * Math.cos(angle);
      const y = (height - down) / 2 + (height / 520) * turn * Math.sin(angle);
      const inside = x >= 0 && y >= 0 && x + across <= width && y + down <= height;
      if (inside && taken.every(([l, t, r, b]) => x >= r || x + across <= l || y >= b || y + down <= t)) {
        taken.push([x, y, x + across, y + down]);
        Object.assign(word.style, { left: `${x + 5}px`, top: `${y}px` });
        return;
      }
    }
    word.remove();
  });
}

class Explorer {
  constructor() {
    this.hasNames = Boolean(byId("cloud"));
    this.labelling = Object.keys(data.labellings)[0];
    this.removed = new Set();
    byId("explorer").hidden = false;
    byId("language").onchange = (event) => this.open(event.target.value);
    for (const radio of document.getElementsByName("labelling")) {
      radio.onchange = () => this.open(this.language, radio.value, this.removed);
    }
    for (const link of document.querySelectorAll("a[data-language]")) {
      link.onclick = () => this.follow(link.dataset);
    }
    if (this.hasNames) {
      byId("reset").onclick = () => this.open(this.language);
      let width = window.innerWidth;
      window.onresize = () => {
        if (width !== window.innerWidth) this.showNames();
        width = window.innerWidth;
      };
    }
    this.open();
  }

  get profile() {
    return data.labellings[this.labelling][this.language];
  }

  /** A link opens its language, by the final labels if only those have it; a suspect slice, by itself. */
  follow({ language, only }) {
    const labellings = Object.keys(data.labellings);
    const preferred = only ? labellings : [this.labelling, ...labellings];
    this.open(language, preferred.find((labelling) => language in data.labellings[labelling]));
    if (only && this.hasNames) {
      const others = this.countries().filter(({ code }) => code !== only);
      this.open(language, this.labelling, new Set(others.map(({ code }) => code)));
    }
  }

  open(language, labelling = this.labelling, removed = new Set()) {
    const profiles = data.labellings[labelling];
    const exists = language in profiles;
    this.labelling = labelling;
    this.language = exists ? language : Object.keys(profiles)[0];
    this.removed = exists ? removed : new Set();
    for (const radio of document.getElementsByName("labelling")) radio.checked = radio.value === labelling;
    const options = Object.entries(profiles).map(([value, { title }]) => element("option", { value }, title));
    byId("language").replaceChildren(...options);
    byId("language").value = this.language;
    this.showCountries();
    this.showDomains();
    this.showNames();
  }

  countries() {
    const { countries, customers, named } = this.profile;
    const listed = countries.map(([code, customers, named]) => ({ code, customers, named }));
    const rest = { code: ELSEWHERE, customers, named };
    for (const country of listed) {
      rest.customers -= country.customers;
      rest.named -= country.named;
    }
    return listed.length && !rest.customers ? listed : [...listed, rest];
  }

  showCountries() {
    const rows = this.countries().map(({ code, customers }) => {
      const label = element("label", {}, code ? countryName(code) : "Other or unknown");
      if (this.hasNames) {
        const box = element("input", { type: "checkbox", value: code, checked: !this.removed.has(code) });
        box.onchange = () => {
          this.removed[box.checked ? "delete" : "add"](code);
          this.showNames();
        };
        label.prepend(box);
      }
      if (data.suspects.some(([language, country]) => language === this.language && country === code)) {
        label.append(element("span", { className: "tag alert" }, "suspect"));
      }
      return [label, count(customers), percent(customers, this.profile.customers)];
    });
    const why = `No known country has ${data.floor} of these customers.`;
    const listed = this.profile.countries.length ? rows : [];
    byId("countries").replaceChildren(table(["Country", "Customers", "Share"], listed, why));
  }

  showDomains() {
    const rows = this.profile.domains.map(([domain, customers]) => [
      element("bdi", {}, domain),
      count(customers),
      percent(customers, this.profile.customers),
    ]);
    const why = `No mail domain has ${data.floor} of these customers.`;
    byId("domains").replaceChildren(table(["Domain", "Customers", "Share"], rows, why));
  }

  /** The names in the countries that are left, commonest first. */
  names(kept) {
    const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);
    const named = Math.max(1, sum(kept.map((country) => country.named)));
    const names = this.profile.names.map(([name, total, everywhere, homes]) => {
      const listed = sum(Object.values(homes));
      const left = sum(kept.map(({ code }) => homes[code] ?? 0));
      // The rest are spread too thinly to place. They stay until most customers are taken out.
      const keepsRest = (left || !listed) && 2 * named > this.profile.named;
      const customers = left + (keepsRest ? total - listed : 0);
      const lift = customers / named / (everywhere / data.named);
      return { name, customers, lift, evidence: customers / (everywhere - customers + data.floor) };
    });
    return names.filter(({ customers }) => customers).sort((a, b) => b.customers - a.customers);
  }

  showNames() {
    const kept = this.countries().filter(({ code }) => !this.removed.has(code));
    const [left, all] = [kept.reduce((total, { customers }) => total + customers, 0), this.profile.customers];
    const customers = `${count(all)} ${all === 1 ? "customer" : "customers"}`;
    byId("scope").textContent = left < all ? `${count(left)} of ${customers}` : customers;
    if (!this.hasNames) return;
    byId("reset").hidden = left === all;
    const names = this.names(kept);
    drawCloud(byId("cloud"), names.slice(0, CLOUD_NAMES));
    // Chosen as names.py chooses them, so that a handful of customers cannot top the list by chance.
    const distinctive = names
      .filter(({ lift }) => lift > 1)
      .sort((a, b) => b.evidence - a.evidence)
      .slice(0, RANKED_NAMES)
      .sort((a, b) => b.lift - a.lift);
    for (const [id, ranked] of Object.entries({ frequent: names, distinctive })) {
      const rows = ranked
        .slice(0, RANKED_NAMES)
        .map(({ name, customers, lift }) => [element("bdi", {}, name), count(customers), `${lift.toFixed(1)}×`]);
      byId(id).replaceChildren(table(["Given name", "Customers", "Lift"], rows, "None to show."));
    }
  }
}

for (const span of document.querySelectorAll("[data-country]")) span.textContent = countryName(span.dataset.country);
foldLongTables();
if (byId("explorer")) new Explorer();
