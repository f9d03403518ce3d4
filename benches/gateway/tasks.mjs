// Five tasks. Each is a page and rounds of steps; a model must look at the page between two rounds.
//
// A step is [verb, role, name, value]. `sees` is what the model must have read after the round, and
// `holds` is a script that is true in the page once the task is done.

const fill = (name, value, role = "textbox") => ["fill", role, name, value];
const click = (role, name) => ["click", role, name];

export const TASKS = [
  {
    name: "log in, after a wrong password",
    page: "/eref/login.html",
    rounds: [
      { steps: [fill("用户名", "ada"), fill("密码", "guess"), ["select", "combobox", "地区", "华南"], click("button", "提交")], sees: "密码不正确" },
      { steps: [fill("密码", "secret"), click("button", "提交")], sees: "欢迎，ada" },
    ],
    holds: "window.outcome.region === '华南'",
  },
  {
    name: "register, log in, read a figure",
    page: "/sb/register.html",
    rounds: [
      {
        steps: [
          fill("First Name", "Ada"),
          fill("Last Name", "Byron"),
          fill("Email Address", "ada@example.com"),
          fill("Password", "secret"),
          fill("Repeat Password", "secret"),
          click("link", "Register Account"),
        ],
      },
      { steps: [fill("Enter Email Address...", "ada@example.com"), fill("Password", "secret"), click("link", "Login")], sees: "$215,000" },
    ],
    holds: "location.pathname.endsWith('index.html')",
  },
  {
    name: "look up two rows of a table",
    page: "/sb/tables.html",
    rounds: [
      { steps: [fill("Search:", "Tiger", "searchbox")], sees: "$320,800" },
      { steps: [fill("Search:", "Yuri", "searchbox")], sees: "$675,000" },
    ],
    holds: "document.querySelectorAll('#dataTable tbody tr').length === 1",
  },
  {
    name: "go from an inbox to a draft",
    page: "/lte/pages/mailbox/mailbox.html",
    rounds: [{ steps: [click("link", "Compose")] }, { steps: [fill("To:", "ada@example.com"), fill("Subject:", "Minutes")] }],
    holds: "document.querySelector('[placeholder^=Subject]').value === 'Minutes'",
  },
  {
    name: "open a form from a menu and fill it",
    page: "/lte/pages/examples/projects.html",
    rounds: [
      { steps: [click("link", "Project Add")] },
      {
        steps: [
          fill("Project Name", "Orchard"),
          fill("Project Description", "Plant the east slope"),
          ["select", "combobox", "Status", "On Hold"],
          fill("Client Company", "Example Ltd"),
          fill("Estimated budget", "4000", "spinbutton"),
        ],
      },
    ],
    holds: "inputStatus.value === 'On Hold' && inputEstimatedBudget.value === '4000'",
  },
];
