"""The Greeting operator on kopf. Event handlers keep no progress annotations, and so write least."""

import base64
import datetime
import logging
import ssl

import aiohttp
import kopf

LABELS = {"keelson.dev/operator": "hello-operator"}


@kopf.on.startup()
async def connect(settings, memo, **_):
    settings.posting.enabled = False
    settings.scanning.disabled = True
    login = kopf.login_with_kubeconfig(logger=logging.getLogger(), settings=settings)
    connector = aiohttp.TCPConnector(limit=16, ssl=ssl.create_default_context(cadata=base64.b64decode(login.ca_data).decode()))
    memo.api = aiohttp.ClientSession(login.server, connector=connector, headers={"Authorization": f"Bearer {login.token}"})


@kopf.on.login()
def login(**kwargs):
    return kopf.login_with_kubeconfig(**kwargs)


@kopf.on.cleanup()
async def disconnect(memo, **_):
    await memo.api.close()


@kopf.on.event("demo.keelson.dev", "v1", "greetings")
async def reconcile(type, name, namespace, meta, spec, status, patch, memo, **_):
    if type == "DELETED" or status.get("observedGeneration") == meta["generation"]:
        return
    path = f"/api/v1/namespaces/{namespace}/configmaps/"
    salutation = "Hello"
    if "salutationFrom" in spec:
        async with memo.api.get(path + spec["salutationFrom"]) as source:
            salutation = (await source.json()).get("data", {}).get("salutation", salutation)

    child = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": dict(LABELS)}}
    child["data"] = {"message": f"{salutation}, {spec['name']}!"}
    kopf.append_owner_reference(child)
    headers = {"Content-Type": "application/apply-patch+yaml"}
    async with memo.api.patch(f"{path}{name}?fieldManager=kopf&force=true", json=child, headers=headers) as answer:
        answer.raise_for_status()

    now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    ready = {"type": "Ready", "status": "True", "reason": "Reconciled", "message": "", "lastTransitionTime": now}
    patch.status.update(configMap=name, observedGeneration=meta["generation"], conditions=[ready])
