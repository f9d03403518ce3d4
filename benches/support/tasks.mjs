// Five tasks on the two templates. A model can write a whole round at once, but must see its result before the next.

/**
 * @typedef {object} Intent
 * @property {"click" | "fill" | "select"} verb
 * @property {string} name A pattern for the control's name.
 * @property {string} [value]
 * @property {number} [skip] How many controls so named come before it.
 *
 * @typedef {object} Round
 * @property {Intent[]} intents
 * @property {string} [loads] The page that the round leads to.
 * @property {string} [reads] What the model must have read after it.
 * @property {string} [holds] A script that must then be true in the page.
 *
 * @typedef {{ name: string, path: string, rounds: Round[] }} Task
 */

/** @type {(verb: Intent["verb"]) => (name: string, value?: string) => Intent} */
const intent = (verb) => (name, value) => ({ verb, name, value });
const [click, fill, select] = [intent("click"), intent("fill"), intent("select")];
const valuesAre = (/** @type {string} */ selector, /** @type {string} */ values) =>
  `[...document.querySelectorAll("${selector}")].map((field) => field.value).join() === "${values}"`;

/** @type {Task[]} */
export const TASKS = [
  {
    name: "sign up, log in, read the earnings",
    path: "/sb/register.html",
    rounds: [
      {
        intents: [
          fill("First Name", "Lin"),
          fill("Last Name", "Wei"),
          fill("Email Address", "lin@example.com"),
          fill("Password", "plum-42"),
          fill("Repeat Password", "plum-42"),
          click("Register Account"),
        ],
        loads: "login.html",
      },
      { intents: [fill("Enter Email", "lin@example.com"), fill("Password", "plum-42"), click("Login")], loads: "index.html", reads: "$215,000" },
    ],
  },
  {
    name: "filter, sort and page a table",
    path: "/sb/tables.html",
    rounds: [
      { intents: [{ ...fill("Search", "London"), skip: 1 }, click("Salary")], reads: "$90,560" },
      { intents: [click("Next")], reads: "$1,200,000", holds: `document.querySelectorAll("#dataTable tbody tr").length === 2` },
    ],
  },
  {
    name: "open a mail, then start a draft",
    path: "/lte/pages/mailbox/mailbox.html",
    rounds: [
      { intents: [click("Read")], loads: "read-mail.html", reads: "Keffiyeh blog" },
      { intents: [click("Compose")], loads: "compose.html" },
      { intents: [fill("To", "jane@example.com"), fill("Subject", "Re: report")], holds: valuesAre(".card-body .form-group > input", "jane@example.com,Re: report") },
    ],
  },
  {
    name: "add a project",
    path: "/lte/pages/examples/projects.html",
    rounds: [
      { intents: [click("Project Add")], loads: "project-add.html" },
      {
        intents: [fill("Project Name", "Bridge"), select("Status", "Success"), fill("Project Leader", "Lin Wei"), fill("Estimated budget", "900")],
        holds: valuesAre("#inputName, #inputStatus, #inputProjectLeader, #inputEstimatedBudget", "Bridge,Success,Lin Wei,900"),
      },
    ],
  },
  {
    name: "read the alerts and the messages",
    path: "/sb/index.html",
    rounds: [
      { intents: [click("3[+]$")], reads: "Spending Alert" },
      { intents: [click("7$")], reads: "Emily Fowler", holds: `messagesDropdown.ariaExpanded === "true"` },
    ],
  },
];
