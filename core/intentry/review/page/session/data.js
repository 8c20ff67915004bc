// What is on the screen comes from the service, and is read again after every change.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { isBusy } from "../parts/guard.js";
import { get } from "./api.js";

const queries = new Set();
const awaited = new Set(); // those whose first answer has yet to come

function setAwaited(query, isAwaited) {
  awaited[isAwaited ? "add" : "delete"](query);
  document.body.classList.toggle("loading", awaited.size > 0);
}

/** Resolves once the screen is current. */
export async function reloadAll(except) {
  const due = [...queries].filter((query) => query !== except && !query.options.fixed);
  await Promise.all(due.map((query) => query.reload()));
}

/**
 * Reads the path `key`, or calls `load`; a null key reads nothing. When the key changes, the
 * earlier data stays, but is not `fresh`.
 *
 * `every` gives the seconds between polls, from the data. `fixed` data is read once for its key,
 * and the page does not show as loading for `slow` data.
 */
export function useData(key, options = {}) {
  const [state, setState] = useState({});
  const turn = useRef(0); // an answer counts only if nothing newer was asked for
  const query = useMemo(() => {
    const own = {
      async reload() {
        const mine = ++turn.current;
        const outcome = await (own.options.load ?? get)(key).then(
          (data) => ({ key, data, error: null }),
          (error) => ({ error }),
        );
        if (mine !== turn.current) return;
        setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome }));
        setAwaited(own, false);
      },
      /** With data that a change has given. The other queries follow in the background. */
      replace(data) {
        turn.current++;
        setState({ key, data });
        reloadAll(own);
      },
    };
    return own;
  }, [key]);
  query.options = options;

  useLayoutEffect(() => {
    if (key === null) return undefined;
    queries.add(query);
    setAwaited(query, !options.slow);
    query.reload();
    return () => {
      turn.current++;
      queries.delete(query);
      setAwaited(query, false);
    };
  }, [query]);

  useEffect(() => {
    const seconds = state.key === key && key !== null && options.every?.(state.data);
    if (!seconds) return undefined;
    const timer = setInterval(() => {
      if (document.hidden || isBusy()) return;
      clearInterval(timer); // the answer starts the next one
      query.reload();
    }, seconds * 1000);
    return () => clearInterval(timer);
  }, [query, state]);

  const fresh = state.key === key;
  const { reload, replace } = query;
  return { data: state.data, error: fresh ? state.error : null, fresh, reload, replace };
}
