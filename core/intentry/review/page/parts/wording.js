// The service words its errors for programs and the command line. This puts them in the page's terms.

const FOR_PROGRAMS = /\b(?:GET|POST|PATCH|DELETE) \/|\s--[a-z]|\bcurl |\/docs\.json|`intentry |\{"/;
const BAD_FIELD = /(?:^|(?<=; ))(?:\w+\.)*(\w+): (?:String|Input|List|Value) should/g;

/** Without the clause that says what to type, since the page has a control for that. */
function withoutCommand(sentence) {
  const at = sentence.search(FOR_PROGRAMS);
  if (at < 0) return sentence;
  const [, kept] = sentence.slice(0, at).match(/^(.*)(?:[;:]|, or) /) ?? [];
  return kept ? `${kept}.` : "";
}

export function plainly(message) {
  const [cause, ...rest] = message.split(/(?<=\.) (?=[A-Z/])/);
  return [withoutCommand(cause) || cause, ...rest.map(withoutCommand)]
    .filter(Boolean)
    .join(" ")
    .replace(/^The body is empty/, "The file is empty")
    .replace(BAD_FIELD, (_, name) => `The ${name.replaceAll("_", " ")} should`)
    .replace(/should match pattern '.*'/, "has a character or a form that is not allowed");
}
