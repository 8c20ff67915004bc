// What every screen knows of the bot: its intents, its models, and which one /detect answers with.

import { useEffect, useRef } from "preact/hooks";
import { toast } from "../parts/toast.js";
import { get, post } from "./api.js";
import { reloadAll, useData } from "./data.js";

export const isActive = ({ state }) => state === "queued" || state === "running";

/** In this order, so that a job that is seen to be done has its model in the list. */
async function readModels() {
  const { jobs } = await get("/models/jobs?limit=20");
  const listing = await get("/models");
  // A promotion only moves a pointer. /status knows what the /detect processes have loaded.
  const status = listing.current && (await get("/status").catch((error) => ({ error })));
  const unknowable = status?.error?.status === 404; // this replica is only a worker
  const behind = status?.loaded_models?.find((version) => version !== listing.current);
  const live = unknowable ? listing.current : (behind ?? status?.model_id ?? null);
  return { ...listing, jobs, live };
}

function secondsToNextLook(models) {
  if (!models?.current) return 2;
  return models.jobs.some(isActive) || models.live !== models.current ? 0.5 : 8;
}

export function useBot() {
  const catalogue = useData("/intents", { every: () => 20 });
  const models = useData("models", { load: readModels, every: secondsToNextLook });
  const live = models.data?.live;
  const before = useRef();
  useEffect(() => {
    if (live && before.current !== undefined && before.current !== live) {
      toast(`Now serving ${live}`);
      reloadAll();
    }
    if (live || before.current === undefined) before.current = live;
  }, [live]);
  const entries = catalogue.data?.intents ?? [];
  const intents = entries.filter(({ status }) => status === "intent");
  return { catalogue, models, entries, intents };
}

/** A quick update is served unless it is held back. A full training waits to be promoted. */
export async function train(options) {
  await post("/models/jobs", options);
  await reloadAll();
}

export const quickUpdate = () => train({ quick: true, promote: true });

export function canUpdate(bot) {
  const { data } = bot.models;
  const isUpdating = data?.jobs.some((job) => job.quick && isActive(job));
  return Boolean(data?.current && data.pending && !isUpdating && !heldBack(bot));
}

/** The model that has learnt the catalogue as it stands, if it waits to replace the served one. */
export function nextModel({ models: { data }, catalogue }) {
  const [newest] = data.models;
  const isLatest = newest?.revision === catalogue.data?.revision;
  return isLatest && newest?.comparison?.against === data.current ? newest : undefined;
}

export const heldBack = (bot) => nextModel(bot)?.comparison.worse;

/** The names that serving `next` in place of `now` brings, and those that it takes away. */
export const difference = (now, next) => ({
  coming: [...new Set(next).difference(new Set(now))],
  going: [...new Set(now).difference(new Set(next))],
});

export function unservedIntents({ models: { data }, catalogue, intents }) {
  const served = data.models.find(({ version }) => version === data.current)?.intents ?? [];
  const taught = intents.filter(({ examples }) => examples).map(({ name }) => name);
  return difference(served, catalogue.data ? taught : served);
}
