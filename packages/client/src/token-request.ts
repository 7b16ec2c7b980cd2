import type { Kind, KubeObject } from "@keelson/core";

export interface TokenRequest extends KubeObject {
  spec: {
    audiences?: string[];
    expirationSeconds?: number;
    boundObjectRef?: { apiVersion?: string; kind?: string; name?: string; uid?: string };
  };
  status: { token: string; expirationTimestamp: string };
}

/** For `create` with `subresource: "token"`. The metadata names the ServiceAccount. */
export const ServiceAccountToken: Kind<TokenRequest, Omit<TokenRequest, "status">> = {
  apiVersion: "v1",
  kind: "TokenRequest",
  plural: "serviceaccounts",
  namespaced: true,
  hasStatus: false,
};
