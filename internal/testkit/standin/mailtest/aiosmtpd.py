"""A submission server on loopback. It prints its port, then each message as Python's email package reads it."""

import asyncio
import base64
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

pem, username, password = sys.argv[1:]


class Handler:
    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        server.hellos = getattr(server, "hellos", []) + [hostname]
        return responses

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        defects = [d for part in message.walk() for d in part.defects]
        defects += [d for part in message.walk() for value in part.values() for d in value.defects]
        print(json.dumps({
            "Hellos": server.hellos,
            "To": envelope.rcpt_tos,
            "Name": message["From"].addresses[0].display_name,
            "Subject": message["Subject"],
            "Types": [part.get_content_type() for part in message.walk()],
            "Text": message.get_body(["plain"]).get_content(),
            "HTML": message.get_body(["html"]).get_content(),
            "Files": [
                {"Name": part.get_filename(), "Data": base64.b64encode(part.get_payload(decode=True)).decode()}
                for part in message.iter_attachments()
            ],
            "Headers": sorted({name.lower() for part in message.walk() for name in part.keys()}),
            "Defects": [repr(d) for d in defects],
        }), flush=True)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login.decode(), given.password.decode()) == (username, password), handled=False)


async def main():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(
        Handler(), hostname="mail.example.com", tls_context=tls, require_starttls=True,
        authenticator=authenticate, auth_required=True, auth_exclude_mechanism=["PLAIN"],
    ), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
