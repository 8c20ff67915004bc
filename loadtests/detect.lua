-- wrk script. Arguments: a file of JSON strings, one a line; how many earlier runs have sent;
-- texts in a request; the body up to its list of texts; any paths to take in turn.
local paths, requests = {}, 0
local threads = {}
local texts, batch, body_start = {}, 1, ""
sent, statuses = 0, {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for line in io.lines(args[1]) do
    table.insert(texts, line)
  end
  sent, batch, body_start = tonumber(args[2]), tonumber(args[3]), args[4]
  paths = { unpack(args, 5) }
end

local function next_text()
  local text, pass = texts[sent % #texts + 1], math.floor(sent / #texts)
  sent = sent + 1
  return pass == 0 and text or text:sub(1, -2) .. " " .. pass .. '"'
end

function request()
  local chosen = {}
  for place = 1, batch do
    chosen[place] = next_text()
  end
  requests = requests + 1
  local path = #paths > 0 and paths[requests % #paths + 1] or nil
  return wrk.format("POST", path, nil, body_start .. "[" .. table.concat(chosen, ",") .. "]}")
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

function done(summary, latency)
  local answered, errors = threads[1]:get("statuses")[200] or 0, summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format(
    '{"sent":%d,"p50_ms":%f,"p99_ms":%f,"per_second":%f,"failed":%d}',
    threads[1]:get("sent"), latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    answered / summary.duration * 1e6, summary.requests - answered + lost
  ))
end
