// Never run. The compiler must refuse each marked line, or it reports the mark as unused.
import type { Client, Event, Interview } from "vivavoce";

export async function mistakes(client: Client, { videos: [video] }: Interview, event: Event) {
  // @ts-expect-error
  video.results.speech?.wordsPerMinut;
  // @ts-expect-error: what could not be measured is null.
  video.results.face?.faceVisibleRatio.toFixed();
  // @ts-expect-error
  video.results.face?.events?.some((each) => each.type === "frown");
  // @ts-expect-error: not every event is about an interview.
  event.data.interviewId;
  // @ts-expect-error
  await client.submit({ candidateId: "c", videos: [{ videoURL: "x" }] });
  // @ts-expect-error
  await client.request("GET", "/api/v1/nowhere");
  // @ts-expect-error: the id is missing.
  await client.request("GET", "/api/v1/jobs/{job_id}");
  // @ts-expect-error: the body is missing.
  await client.request("POST", "/api/v1/webhooks", {});
  // @ts-expect-error
  (await client.request("GET", "/api/v1/queue/stats")).totl;
}
