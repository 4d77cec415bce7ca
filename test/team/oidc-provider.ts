import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const CLIENT = { id: "countersign", secret: "the-client-secret" };

const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 });
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** An OpenID Connect provider on loopback that signs in whoever `claims` says. It insists on PKCE. */
export async function startProvider() {
  const { publicKey, privateKey } = newKey();
  const grants = new Map();
  const provider = { claims: {}, issuer: undefined, down: false, wrongKey: false };

  function token(form) {
    const grant = grants.get(form.get("code"));
    grants.delete(form.get("code"));
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    const isSound = grant?.code_challenge === challenge && grant.redirect_uri === form.get("redirect_uri");
    if (!isSound || form.get("client_secret") !== CLIENT.secret) return { error: "invalid_grant" };
    const iat = Math.floor(Date.now() / 1000);
    const claims = {
      iss: provider.issuer ?? provider.url,
      aud: CLIENT.id,
      iat,
      exp: iat + 600,
      nonce: grant.nonce,
      sub: provider.claims.email,
      ...provider.claims,
    };
    const content = `${encode({ alg: "RS256", kid: "1" })}.${encode(claims)}`;
    const signature = sign(
      "sha256",
      Buffer.from(content),
      provider.wrongKey ? newKey().privateKey : privateKey,
    );
    return {
      token_type: "Bearer",
      access_token: randomUUID(),
      id_token: `${content}.${signature.toString("base64url")}`,
    };
  }

  const server = createServer(async (request, response) => {
    if (provider.down) return response.writeHead(503).end();
    const { url } = provider;
    const { pathname, searchParams } = new URL(request.url, url);
    if (pathname === "/authorize") {
      const [code, grant] = [randomUUID(), Object.fromEntries(searchParams)];
      grants.set(code, grant);
      return response
        .writeHead(302, {
          location: `${grant.redirect_uri}?${new URLSearchParams({ code, state: grant.state })}`,
        })
        .end();
    }
    const answers = {
      "/.well-known/openid-configuration": () => ({
        issuer: provider.issuer ?? url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        userinfo_endpoint: `${url}/userinfo`,
        jwks_uri: `${url}/keys`,
        id_token_signing_alg_values_supported: ["RS256"],
      }),
      "/userinfo": () => ({ sub: provider.claims.sub }),
      "/keys": () => ({ keys: [{ ...publicKey.export({ format: "jwk" }), kid: "1", alg: "RS256" }] }),
      "/token": async () => token(new URLSearchParams(await text(request))),
    };
    const body = (await answers[pathname]?.()) ?? { error: "not_found" };
    response
      .writeHead(body.error ? 400 : 200, { "content-type": "application/json" })
      .end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(provider, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close(),
  });
}
