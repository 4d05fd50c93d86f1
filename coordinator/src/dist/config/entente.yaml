# Settings for: entente serve --config entente.yaml
# As it stands, this file changes nothing. To turn a setting on, remove its # and leave no space before it.
# A flag or an ENTENTE_* variable overrides this file. "entente serve --help" lists every setting.

# The data directory, on a disk that honours syncs. The default is entente-data, in the working directory.
#data: /var/lib/entente

# How long a finished transaction is remembered. After that, its xid counts as new.
#retention: 7d

# The ports for SDKs, and for HTTP, the console and the command.
#port: 7440
#http-port: 7441

# By default only this machine can connect. Another address needs tokens. Make the first one with:
#   entente token create ops --role operator --tokens /etc/entente/tokens.json
#bind: 0.0.0.0
#tokens: /etc/entente/tokens.json

# TLS on both ports, from PEM files. Without it, tokens cross the network in the clear.
#tls-cert: /etc/entente/server.crt
#tls-key: /etc/entente/server.key

# The URLs that branches may call, beside those on loopback.
#allow-url:
#  - https://payments.example/v1
#  - https://stock.example

# A cluster: this node's id, every node's Raft address, and the PEM files by which nodes know one another.
# It needs bind and tokens too. Only node and the certificates differ between nodes.
#node: a
#cluster:
#  - a=a.entente.example:7442
#  - b=b.entente.example:7442
#  - c=c.entente.example:7442
#cluster-ca: /etc/entente/cluster-ca.crt
#cluster-cert: /etc/entente/node.crt
#cluster-key: /etc/entente/node.key

# Where alerts are posted, such as for a stuck transaction, and the address that they link to.
#alert-webhook: https://chat.example/hooks/KEY
#console-url: https://entente.example:7441

# An OTLP/HTTP collector for spans, and the server's log as JSON.
#otlp-endpoint: http://127.0.0.1:4318
#log-format: json
