import { once } from "node:events";
import { createServer, request } from "node:https";
import type { AddressInfo } from "node:net";
import type { ControlPlane } from "@keelson/control-plane";

/** A loopback proxy that records the requests it forwards. */
export async function startRequestLog(plane: ControlPlane) {
  const requests: string[] = [];
  const server = createServer(plane.servingCertificate, (incoming, response) => {
    const { method, url, headers } = incoming;
    requests.push(`${method} ${url}`);
    const forward = request(
      `${plane.server}${url}`,
      { method, headers, ca: plane.credentials.ca },
      (answer) => {
        response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
        answer.on("error", () => response.destroy()).pipe(response);
      },
    );
    response.on("close", () => forward.destroy());
    incoming.pipe(forward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    writes: () => requests.filter((line) => !line.startsWith("GET ")),
    close: () => void server.close().closeAllConnections(),
  };
}
