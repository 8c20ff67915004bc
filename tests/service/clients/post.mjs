// Arguments: a URL, a key and a body. Posts twice with Node.js's own client.
const [url, key, body] = process.argv.slice(2);
for (let time = 0; time < 2; time++) {
  const headers = { Authorization: `Bearer ${key}` };
  console.log(await (await fetch(url, { method: "POST", headers, body })).text());
}
