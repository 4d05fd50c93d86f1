openapi: 3.1.0
info:
  title: Entente
  version: "1"
  description: >-
    The coordinator's HTTP API. Later releases may add fields to answers, and values to enumerations.
    In requests, enumerated values ignore letter case, null stands for an absent field, and an unknown
    field is refused. DTM's routes under /api, and the console's files, are not described here.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}, {}]

paths:
  /v1/transactions:
    post:
      operationId: submit
      summary: Begins a transaction, or finds the one that the same plan began. For callers.
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        "202": {$ref: "#/components/responses/Unfinished"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: list
      summary: Lists transactions, newest first, without their branches and history. For viewers.
      parameters:
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/open"
        - $ref: "#/components/parameters/stuck"
        - $ref: "#/components/parameters/held"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/resource"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: One page. While next is set there may be more, even after an empty one.
          content:
            application/json:
              schema:
                type: object
                required: [transactions, next]
                properties:
                  transactions: {type: array, items: {$ref: "#/components/schemas/Transaction"}}
                  next: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}:
    parameters: [{$ref: "#/components/parameters/xid"}]
    get:
      operationId: show
      summary: Gives a transaction, after waiting for its end if asked to. For viewers, and its callers.
      parameters: [{$ref: "#/components/parameters/wait"}]
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/calls:
    parameters: [{$ref: "#/components/parameters/xid"}]
    get:
      operationId: calls
      summary: Gives a transaction's calls, each one phase of one branch through all its attempts. For viewers.
      responses:
        "200":
          description: By their starts.
          content:
            application/json:
              schema:
                type: object
                required: [traceId, calls]
                properties:
                  traceId: {type: string}
                  calls:
                    type: array
                    items:
                      type: object
                      required: [branch, phase, startedAt, endedAt, outcome, attempts, failures]
                      properties:
                        branch: {type: string}
                        phase: {enum: [try, confirm, cancel, action, compensate, check]}
                        startedAt: {description: When its turn came., type: string, format: date-time}
                        endedAt: {type: [string, "null"], format: date-time}
                        outcome: {description: A rollback or a restore abandons a call., enum: [pending, done, rejected, abandoned]}
                        resolved: {description: Whether that outcome is an operator's word., type: boolean}
                        attempts: {type: integer}
                        failures:
                          description: The first and the latest.
                          type: array
                          items:
                            type: object
                            required: [at, attempt, error]
                            properties: {at: {type: string, format: date-time}, attempt: {type: integer}, error: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches:
    parameters: [{$ref: "#/components/parameters/xid"}]
    post:
      operationId: addBranch
      summary: Adds a branch to an open transaction, and makes its forward call. For callers.
      parameters: [{$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/began"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BranchPlan"}}}}
      responses:
        "200": {$ref: "#/components/responses/Branch"}
        "202": {$ref: "#/components/responses/Branch"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches/{name}/outcome:
    parameters: [{$ref: "#/components/parameters/xid"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: report
      summary: Says how a caller-run forward call ended, or the local transaction of a message's @sender. For callers.
      parameters: [{$ref: "#/components/parameters/began"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [outcome]
              properties:
                outcome: {enum: [done, rejected, failed]}
                result: {}
                reason: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Branch"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/commit:
    parameters: [{$ref: "#/components/parameters/xid"}]
    post:
      operationId: commit
      summary: Commits an open transaction once its branches are done. 409 if it rolls back.
      parameters: [{$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/began"}]
      requestBody: {$ref: "#/components/requestBodies/Decision"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        "202": {$ref: "#/components/responses/Unfinished"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/rollback:
    parameters: [{$ref: "#/components/parameters/xid"}]
    post:
      operationId: rollback
      summary: Rolls an undecided transaction back, or asks a message's sender. 409 if it commits.
      parameters: [{$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/began"}]
      requestBody: {$ref: "#/components/requestBodies/Decision"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        "202": {$ref: "#/components/responses/Unfinished"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/retry:
    parameters: [{$ref: "#/components/parameters/xid"}]
    post:
      operationId: retry
      summary: Calls the waiting and parked branches now. For operators.
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches/{name}/park:
    parameters: [{$ref: "#/components/parameters/xid"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: park
      summary: Stops a branch's retries. For operators.
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches/{name}/resolve:
    parameters: [{$ref: "#/components/parameters/xid"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: resolve
      summary: Records that a person did a parked branch's work. It needs a note. For operators.
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches/{name}/keep:
    parameters: [{$ref: "#/components/parameters/xid"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: keep
      summary: Undoes a parked branch, but keeps the rows that are in the way. It needs a note. For operators.
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/transactions/{xid}/branches/{name}/restore:
    parameters: [{$ref: "#/components/parameters/xid"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: restore
      summary: Undoes a parked branch, and overwrites the changes in its conflict. It needs a note. For operators.
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200": {$ref: "#/components/responses/Transaction"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/acts/{act}:
    parameters: [{name: act, in: path, required: true, schema: {enum: [retry, rollback, commit, park, resolve, keep, restore]}}]
    post:
      operationId: actOnMany
      summary: Acts on one page of the open transactions that meet the conditions. It refuses held ones unless held is among those. For operators.
      parameters:
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/open"
        - $ref: "#/components/parameters/stuck"
        - $ref: "#/components/parameters/held"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/resource"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      requestBody: {$ref: "#/components/requestBodies/Act"}
      responses:
        "200":
          description: What the act did to each.
          content:
            application/json:
              schema:
                type: object
                required: [transactions, dryRun, next]
                properties:
                  transactions:
                    type: array
                    items:
                      type: object
                      properties: {xid: {type: string}, refused: {type: boolean}, effect: {type: string}, unanswered: {type: boolean}}
                  dryRun: {type: boolean}
                  next: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sequences:
    get:
      operationId: sequences
      summary: Lists the sequences. For viewers.
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema: {type: object, required: [sequences], properties: {sequences: {type: array, items: {$ref: "#/components/schemas/Sequence"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sequences/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    put:
      operationId: defineSequence
      summary: Makes a sequence. 409 if it exists with another kind or start. For callers and operators.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [kind], properties: {kind: {enum: [increasing, gapless]}, start: {type: integer, format: int64, minimum: 0, default: 1}}}
      responses:
        "200": {$ref: "#/components/responses/Sequence"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sequences/{name}/next:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: next
      summary: Draws a number or a range. A key always gets the same one, and a gapless sequence needs a key. For callers.
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {key: {type: string}, count: {type: integer, minimum: 1, maximum: 1000000, default: 1}}}
      responses:
        "200":
          description: The first of the numbers.
          content: {application/json: {schema: {type: object, required: [value, count], properties: {value: {type: integer, format: int64}, count: {type: integer}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sequences/{name}/release:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: releaseSequence
      summary: Lets a restored sequence go on from a number. For operators.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [next], properties: {next: {type: integer, format: int64}}}}}
      responses:
        "200": {$ref: "#/components/responses/Sequence"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/restore/settle:
    post:
      operationId: settleRestore
      summary: Says that what a restored backup missed has been settled. Barriers purge again, and new sequences are no longer held. For operators.
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "200":
          description: No restore is unsettled now.
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/watermark:
    get:
      operationId: watermark
      summary: Tells a participant which barrier rows it may purge. For any token.
      responses:
        "200":
          description: Every transaction that began below this has finished.
          content: {application/json: {schema: {type: object, required: [began], properties: {began: {type: integer, format: int64}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/locks:
    get:
      operationId: locks
      summary: Lists the locked rows, first those that transactions wait for. For viewers of every resource.
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}]
      responses:
        "200":
          description: Up to the limit of them, and how many there are.
          content:
            application/json:
              schema:
                type: object
                required: [locks, total]
                properties:
                  total: {type: integer}
                  locks:
                    type: array
                    items:
                      type: object
                      required: [store, row, xid, status, waiters]
                      properties:
                        store: {type: string}
                        row: {type: string}
                        xid: {description: Its holder., type: string}
                        status: {$ref: "#/components/schemas/Status"}
                        waiters: {description: In their order., type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/participants:
    get:
      operationId: participants
      summary: Lists the resources, and the origins that calls wait for. For viewers.
      responses:
        "200":
          description: Each with its instances.
          content:
            application/json:
              schema:
                type: object
                required: [resources]
                properties:
                  resources: {type: array, items: {$ref: "#/components/schemas/Resource"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/calls/{resource}:
    parameters: [{name: resource, in: path, required: true, schema: {type: string}}]
    post:
      operationId: call
      summary: Calls a service with no transaction. 422 is its rejection. After 502 or silence it may have run. For callers.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                input: {}
                labels: {type: object, additionalProperties: {type: string}}
                timeout: {$ref: "#/components/schemas/Duration"}
      responses:
        "200":
          description: The service's result, or the fallback of the rules.
          content: {application/json: {schema: {type: object, required: [result, fallback], properties: {result: {}, fallback: {type: boolean}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rules:
    get:
      operationId: getRules
      summary: Gives the rules. For viewers of every resource.
      parameters:
        - {name: version, in: query, description: An earlier version., schema: {type: integer}}
      responses:
        "200":
          description: With the version, so that it can be edited and put back.
          content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putRules
      summary: Replaces the rules whole; 409 if the body's version is not the latest. For operators of every resource.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}}
      responses:
        "200": {$ref: "#/components/responses/Applied"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rules/history:
    get:
      operationId: listRulesVersions
      summary: Lists the versions, newest first. For viewers of every resource.
      parameters:
        - $ref: "#/components/parameters/after"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
      responses:
        "200": {$ref: "#/components/responses/Versions"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/rules/rollback:
    post:
      operationId: rollBackRules
      summary: Makes a new version with an earlier one's content. For operators of every resource.
      requestBody: {$ref: "#/components/requestBodies/Rollback"}
      responses:
        "200": {$ref: "#/components/responses/Applied"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/config:
    get:
      operationId: listConfigs
      summary: Lists the applications whose configuration the token may read. For any token.
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [applications]
                properties:
                  applications: {type: array, items: {type: object, required: [application, version], properties: {application: {type: string}, version: {type: integer}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/config/{application}:
    parameters: [{$ref: "#/components/parameters/application"}]
    get:
      operationId: getConfig
      summary: Gives an application's configuration. For any role that covers APPLICATION.config.
      parameters:
        - {name: version, in: query, description: An earlier version., schema: {type: integer}}
        - {name: known, in: query, description: "Holds the answer while this is the latest version, for wait or else 30s.", schema: {type: integer}}
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: With the version, so that it can be edited and put back.
          content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putConfig
      summary: Replaces an application's configuration whole; 409 if the body's version is not the latest. For operators of APPLICATION.config.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
      responses:
        "200": {$ref: "#/components/responses/Applied"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/config/{application}/history:
    parameters: [{$ref: "#/components/parameters/application"}]
    get:
      operationId: listConfigVersions
      summary: Lists the versions, newest first. For any role that covers APPLICATION.config.
      parameters:
        - $ref: "#/components/parameters/after"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
      responses:
        "200": {$ref: "#/components/responses/Versions"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/config/{application}/rollback:
    parameters: [{$ref: "#/components/parameters/application"}]
    post:
      operationId: rollBackConfig
      summary: Makes a new version with an earlier one's content. For operators of APPLICATION.config.
      requestBody: {$ref: "#/components/requestBodies/Rollback"}
      responses:
        "200": {$ref: "#/components/responses/Applied"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs:
    get:
      operationId: jobs
      summary: Lists the jobs. For viewers.
      responses:
        "200":
          description: By name.
          content: {application/json: {schema: {type: object, required: [jobs], properties: {jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: job
      summary: Gives a job, with its latest run. For viewers.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putJob
      summary: Makes or replaces a job; 409 if the body's version is not the latest. For operators that are callers of its tasks too.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/JobDefinition"}}}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}/pause:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: pauseJob
      summary: Starts no run for the times from now on. For operators.
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}/resume:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: resumeJob
      summary: Goes on with the next time after now. For operators.
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}/delete:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: deleteJob
      summary: Deletes a job. Its runs go on. For operators.
      requestBody: {content: {application/json: {schema: {type: object, properties: {by: {type: string, maxLength: 100}}}}}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}/runs:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: startRun
      summary: Starts the run of a time, or finds it; 409 if that would overlap another. With dueAt it is safe to send again. For operators.
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {dueAt: {description: By default now., type: string, format: date-time}}}}}}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "202": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: runs
      summary: Lists a job's runs without their tasks, the latest due time first. For viewers.
      parameters:
        - $ref: "#/components/parameters/after"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {type: object, required: [runs, next], properties: {runs: {type: array, items: {$ref: "#/components/schemas/Run"}}, next: {type: [string, "null"]}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{name}/runs/{dueAt}:
    parameters: [{$ref: "#/components/parameters/name"}, {name: dueAt, in: path, required: true, schema: {type: string, format: date-time}}]
    get:
      operationId: run
      summary: A run with its tasks. To run its failed tasks again, retry its transaction. For viewers.
      parameters: [{$ref: "#/components/parameters/wait"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/identity:
    get:
      operationId: identity
      summary: Says what the token may do. For any token. Each node answers for itself.
      responses:
        "200":
          description: On a server with no tokens, it has no name and may do everything.
          content:
            application/json:
              schema:
                type: object
                required: [name, roles]
                properties:
                  name: {type: [string, "null"]}
                  roles: {description: "By role, the resources that it covers.", type: object, additionalProperties: {type: array, items: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/overview:
    get:
      operationId: overview
      summary: How things stand, and the last five minutes. For viewers.
      responses:
        "200":
          description: As of the server's time in at.
          content:
            application/json:
              schema:
                type: object
                required: [at, open, stuck, oldestOpenAt, callsInFlight, callsWaiting, samples]
                properties:
                  at: {type: string, format: date-time}
                  open: {type: integer}
                  stuck: {type: integer}
                  oldestOpenAt: {type: [string, "null"], format: date-time}
                  callsInFlight: {type: integer}
                  callsWaiting: {type: integer}
                  samples:
                    description: About one a second, oldest first. Counts are rates per second, and latencies estimates.
                    type: array
                    items:
                      type: object
                      required: [at, begun, committed, rolledBack, failedCalls, p50Ms, p99Ms]
                      properties:
                        at: {type: string, format: date-time}
                        begun: {type: number}
                        committed: {type: number}
                        rolledBack: {type: number}
                        failedCalls: {type: number}
                        p50Ms: {type: [number, "null"]}
                        p99Ms: {type: [number, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/alerts:
    get:
      operationId: alerts
      summary: The alerts that hold on the leader. For viewers.
      responses:
        "200": {$ref: "#/components/responses/Alerts"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/alerts/local:
    get:
      operationId: localAlerts
      summary: The alerts that hold on this node. It needs no leader. For viewers.
      responses:
        "200": {$ref: "#/components/responses/Alerts"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/lines:
    get:
      operationId: lines
      summary: Searches the lines that services have logged inside transactions. For viewers of every resource.
      parameters:
        - {name: xid, in: query, schema: {type: string}}
        - {name: application, in: query, schema: {type: string}}
        - {name: level, in: query, description: The least severe one to give., schema: {$ref: "#/components/schemas/Level"}}
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: One page, newest first. While next is set there may be more, even after an empty one.
          content:
            application/json:
              schema:
                type: object
                required: [lines, next]
                properties:
                  next: {type: [string, "null"]}
                  lines:
                    type: array
                    items:
                      type: object
                      required: [at, level, application, instance, xid, branch, logger, message, error]
                      properties:
                        at: {description: By the service's clock., type: string, format: date-time}
                        level: {$ref: "#/components/schemas/Level"}
                        application: {type: string}
                        instance: {type: string}
                        xid: {type: string}
                        branch: {type: [string, "null"]}
                        logger: {type: string}
                        message: {type: string}
                        error: {description: A stack trace., type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log:
    get:
      operationId: dump
      summary: Gives the stored records, oldest transaction first. For viewers of every resource.
      parameters: [{$ref: "#/components/parameters/after"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [records, next]
                properties:
                  records:
                    type: array
                    items:
                      type: object
                      properties:
                        began: {type: integer, format: int64}
                        xid: {type: string}
                        sequence: {type: integer}
                        summary: {$ref: "#/components/schemas/Event"}
                        data: {description: "The record's fields, without secrets. They are for people to read, and may differ in another release."}
                  next: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log/verify:
    get:
      operationId: verify
      summary: Checks the whole log. For viewers of every resource.
      responses:
        "200":
          description: What was checked, and what is wrong.
          content:
            application/json:
              schema:
                type: object
                required: [problems]
                properties:
                  transactions: {type: integer}
                  open: {type: integer}
                  records: {type: integer}
                  problems: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/backup:
    get:
      operationId: backup
      summary: Streams a checkpoint, secrets included. For operators of every resource.
      responses:
        "200": {description: What "entente backup" unpacks., content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster:
    get:
      operationId: cluster
      summary: What this node knows of its cluster. A single node is a cluster of one. For viewers.
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/leader:
    get:
      operationId: clusterFromLeader
      summary: What the leader knows, which alone can tell that a node is unreachable. For viewers.
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/hash:
    get:
      operationId: stateHash
      summary: Reads this node's whole store. Nodes at the same index have the same hash. For viewers of every resource.
      responses:
        "200":
          description: The hash.
          content:
            application/json:
              schema: {type: object, required: [index, sha256], properties: {index: {type: integer, format: int64}, sha256: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/init:
    post:
      operationId: initCluster
      summary: Founds a cluster with a majority of its listed nodes, and so without any history that the others hold. For operators of every resource.
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/nodes/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    put:
      operationId: addNode
      summary: Lets a node join. For operators of every resource.
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [raft], properties: {raft: {description: "HOST:PORT", type: string}}}
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/nodes/{id}/remove:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: removeNode
      summary: Takes a node out; 409 for the leader, or if no majority would be running. For operators of every resource.
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/nodes/{id}/transfer:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: transferLead
      summary: Makes the node the leader. For operators of every resource.
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Gives this node's metrics. For viewers.
      responses:
        "200": {description: Prometheus text., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /health/live:
    get:
      operationId: live
      summary: 200 while the process serves.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /health/ready:
    get:
      operationId: ready
      summary: 503 while the server is stopping, its disk is nearly full, or it knows no leader.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: describe
      summary: This file.
      security: []
      responses:
        "200": {description: OpenAPI., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "From entente token create, if the server has a token file."}
  parameters:
    xid: {name: xid, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    application: {name: application, in: path, required: true, schema: {type: string}}
    wait:
      name: wait
      in: query
      description: How long the answer may wait for the end, up to 5m. With 0 it comes once the request is durable.
      schema: {$ref: "#/components/schemas/Duration"}
    began: {name: began, in: query, description: "The transaction's, so that a late request cannot reach another with its xid.", schema: {type: integer, format: int64}}
    status: {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
    open: {name: open, in: query, description: "Only those that have not finished, whatever their plans' open.", schema: {type: boolean}}
    stuck: {name: stuck, in: query, schema: {type: boolean}}
    held: {name: held, in: query, description: "Only those that came from a backup undecided, and wait for an operator.", schema: {type: boolean}}
    label: {name: label, in: query, description: NAME=VALUE, schema: {type: array, items: {type: string}}}
    resource: {name: resource, in: query, schema: {type: string}}
    since: {name: since, in: query, description: "A duration back from now, or an ISO 8601 time.", schema: {type: string}}
    until: {name: until, in: query, description: "Like since, and not included.", schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    after: {name: after, in: query, description: The previous page's next., schema: {type: string}}
  requestBodies:
    Decision:
      description: With by, dryRun or a rollback's note it is an operator's act, and otherwise a caller's word.
      content:
        application/json:
          schema:
            type: object
            properties:
              done: {description: "For commit, caller-run branches to report as done.", type: array, items: {type: string}}
              reason: {description: For rollback., type: string}
              by: {type: string, maxLength: 100}
              note: {type: string, maxLength: 500}
              dryRun: {type: boolean}
    Act:
      content:
        application/json:
          schema:
            type: object
            properties:
              by: {type: string, maxLength: 100}
              note: {type: string, maxLength: 500}
              outcome: {description: For resolve., enum: [done, rejected]}
              seal: {description: "For keep and restore, that of the conflict that was seen. 409 if the branch now has another.", type: string}
              branch: {description: "For park, resolve, keep and restore by conditions.", type: string}
              parkedToo: {description: "By conditions, also acts on the branches that an operator has parked.", type: boolean}
              dryRun: {type: boolean}
    Rollback:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [version]
            properties:
              version: {description: "The one to bring back; 0 is the empty one.", type: integer}
              from: {description: Refuses with 409 unless this is the latest., type: integer}
              by: {type: string, maxLength: 100}
              note: {type: string, maxLength: 500}
              dryRun: {type: boolean}
  responses:
    Job:
      description: The job.
      content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
    Run:
      description: The run. 202 means that it has not finished.
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Applied:
      description: The version in force. An edit that changes nothing makes no version.
      content:
        application/json:
          schema:
            type: object
            required: [version, changes, dryRun]
            properties:
              version: {type: integer}
              changes: {$ref: "#/components/schemas/Changes"}
              dryRun: {type: boolean}
    Versions:
      description: One page.
      content:
        application/json:
          schema:
            type: object
            required: [versions, next]
            properties:
              next: {type: [string, "null"]}
              versions:
                type: array
                items:
                  type: object
                  required: [version, at, by, note, restores, changes]
                  properties:
                    version: {type: integer}
                    at: {type: string, format: date-time}
                    by: {type: string}
                    note: {type: string}
                    restores: {description: "For a rollback, the version that it brought back.", type: [integer, "null"]}
                    changes: {$ref: "#/components/schemas/Changes"}
    Transaction:
      description: The transaction. From submit, commit and rollback, it has finished.
      content: {application/json: {schema: {$ref: "#/components/schemas/Transaction"}}}
    Unfinished:
      description: Accepted and durable, and not finished.
      content: {application/json: {schema: {$ref: "#/components/schemas/Transaction"}}}
    Branch:
      description: The branch, with its outcome. 202 means that its forward call is under way; send it again.
      content: {application/json: {schema: {$ref: "#/components/schemas/Branch"}}}
    Sequence:
      description: The sequence.
      content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
    Cluster:
      description: The nodes, as the one that answers knows them.
      content:
        application/json:
          schema:
            type: object
            required: [node, leader, nodes]
            properties:
              node: {type: string}
              leader: {type: [string, "null"]}
              cluster: {description: The id by which members know one another., type: [string, "null"]}
              coordinator: {description: The id by which barrier stores know the log., type: [string, "null"]}
              problem: {description: Why the node that answers has not joined or caught up., type: [string, "null"]}
              nodes:
                type: array
                items:
                  type: object
                  required: [id, role]
                  properties:
                    id: {type: string}
                    role: {enum: [leader, follower, joining, unreachable]}
                    lag: {description: The Raft entries by which it is behind., type: [integer, "null"]}
                    raft: {type: [string, "null"]}
                    rpc: {type: [string, "null"]}
                    http: {type: [string, "null"]}
                    snapshot:
                      description: The snapshot that the leader is sending it, as only the leader can tell.
                      type: [object, "null"]
                      properties: {sentBytes: {type: integer, format: int64}, totalBytes: {type: integer, format: int64}}
    Alerts:
      description: One for each rule that holds.
      content:
        application/json:
          schema:
            type: object
            required: [alerts]
            properties:
              alerts:
                type: array
                items:
                  type: object
                  required: [rule, node, since, summary, subjects, link]
                  properties:
                    rule: {$ref: "#/components/schemas/Rule"}
                    node: {type: string}
                    since: {type: string, format: date-time}
                    summary: {type: string}
                    subjects: {description: "Up to 20 xids, resources, jobs or rules, for viewers of every resource.", type: array, items: {type: string}}
                    link: {description: A path in the console., type: string}
    Health:
      description: Healthy.
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}
    Problem:
      description: A 4xx has changed nothing, and 429 means not accepted. After a 5xx, send the same request again, unless it is a plain call.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9._:@-]*$", maxLength: 255}
    Duration: {type: string, examples: [250ms, 10s, 5m, 2h, 30d, PT1M]}
    Level: {enum: [TRACE, DEBUG, INFO, WARN, ERROR]}
    Rule: {enum: [stuck, old, rollback-rate, no-instance, invalid-document, low-disk, high-cpu, no-leader, stalled,
      overloaded, member-behind, not-replicating, clock-step, unsettled-restore, certificate]}
    Mode: {enum: [tcc, saga, message]}
    Status: {enum: [ACTIVE, COMMITTING, COMMITTED, ROLLING_BACK, ROLLED_BACK]}
    BranchStatus: {enum: [PENDING, TRYING, TRIED, CONFIRMING, CONFIRMED, CANCELLING, CANCELLED, RUNNING, DONE, COMPENSATING, COMPENSATED, SKIPPED]}
    Part: {enum: [tcc, undo, step, pivot, sender, onCommit, afterCommit, afterRollback]}
    ReasonCode: {enum: [rejected, failed, timeout, requested, deadlock, other]}
    EventName:
      enum: [began, branch-added, locked, recast, tried, done, rejected, failed, commit-asked, sender-asked, commit-decided,
        rollback-decided, confirmed, cancelled, compensated, stuck, parked, restored, finished,
        operator-retry, operator-rollback, operator-commit, operator-park, operator-resolve, operator-keep, operator-restore]
    ProblemType:
      enum:
        - urn:entente:problem:invalid
        - urn:entente:problem:unsupported
        - urn:entente:problem:unauthenticated
        - urn:entente:problem:forbidden
        - urn:entente:problem:foreign-site
        - urn:entente:problem:not-found
        - urn:entente:problem:no-route
        - urn:entente:problem:method-not-allowed
        - urn:entente:problem:conflict
        - urn:entente:problem:decided
        - urn:entente:problem:store-mismatch
        - urn:entente:problem:too-large
        - urn:entente:problem:unsupported-media-type
        - urn:entente:problem:overloaded
        - urn:entente:problem:limited
        - urn:entente:problem:cut-off
        - urn:entente:problem:rejected
        - urn:entente:problem:call-failed
        - urn:entente:problem:unavailable
        - urn:entente:problem:other
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {$ref: "#/components/schemas/ProblemType"}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
    Retry:
      type: object
      properties:
        kind: {enum: [never, fixed, linear, exponential], default: exponential}
        initial: {$ref: "#/components/schemas/Duration", default: 100ms}
        multiplier: {type: number, minimum: 1, maximum: 100, default: 2}
        max: {$ref: "#/components/schemas/Duration", default: 10s}
        jitter: {type: number, minimum: 0, maximum: 1, default: 0}
        maxAttempts: {type: integer, minimum: 1}
        maxElapsed: {$ref: "#/components/schemas/Duration"}
    Urls:
      description: Either try, confirm and cancel, or action and perhaps compensate. Answers hide their secrets.
      type: object
      properties: {try: {type: string}, confirm: {type: string}, cancel: {type: string}, action: {type: string}, compensate: {type: string}}
    Plan:
      type: object
      required: [xid, mode]
      properties:
        xid: {$ref: "#/components/schemas/Name"}
        mode: {$ref: "#/components/schemas/Mode"}
        open: {description: Leaves it open for more branches and a commit., type: boolean}
        timeout: {$ref: "#/components/schemas/Duration"}
        labels: {type: object, additionalProperties: {type: string}}
        retry: {$ref: "#/components/schemas/Retry"}
        check: {description: "For an open message, the URL or the resource to ask if its sender goes quiet.", type: string}
        delay: {$ref: "#/components/schemas/Duration", description: For a message.}
        numbers: {description: Gapless sequences to draw from on commit., type: array, items: {type: string}}
        branches: {description: Required unless open., type: array, items: {$ref: "#/components/schemas/BranchPlan"}}
    BranchPlan:
      description: It has a resource or urls.
      type: object
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        resource: {$ref: "#/components/schemas/Name"}
        urls: {$ref: "#/components/schemas/Urls"}
        input: {}
        after: {description: "In a saga, the default is the step above.", type: array, items: {type: string}}
        pivot: {type: boolean}
        callback: {description: "Runs last, and only after this decision.", enum: [commit, rollback]}
        split: {description: "For a job's task, into how many key ranges.", type: integer, minimum: 1, maximum: 999}
        runBy: {description: For a branch that is added., enum: [coordinator, caller]}
        callTimeout: {$ref: "#/components/schemas/Duration"}
        retry: {$ref: "#/components/schemas/Retry"}
    Reason:
      type: [object, "null"]
      required: [code, branch, detail]
      properties:
        code: {$ref: "#/components/schemas/ReasonCode"}
        branch: {type: [string, "null"]}
        detail: {type: string}
    Transaction:
      type: object
      required: [xid, began, mode, open, status, stuck, held, restored, trouble, reason, labels, numbers, createdAt, deadline, finishedAt]
      properties:
        xid: {type: string}
        began: {description: "Its identity: microseconds since the epoch, and higher for each new one.", type: integer, format: int64}
        mode: {$ref: "#/components/schemas/Mode"}
        status: {$ref: "#/components/schemas/Status"}
        open: {description: "As in its plan, even once it has finished.", type: boolean}
        restored: {description: "Whether it came from a backup undecided, even if it has been released.", type: boolean}
        stuck: {description: Whether a person should look., type: boolean}
        held: {description: "Whether it came from a backup undecided, and waits for an operator.", type: boolean}
        trouble: {description: "In words, the failing or parked branch that it waits for.", type: [string, "null"]}
        reason: {$ref: "#/components/schemas/Reason", description: Why it rolled back.}
        labels: {type: object, additionalProperties: {type: string}}
        numbers: {description: "What its commit has drawn, by sequence.", type: object, additionalProperties: {type: integer, format: int64}}
        createdAt: {type: string, format: date-time}
        deadline: {description: Null once it no longer applies., type: [string, "null"], format: date-time}
        finishedAt: {type: [string, "null"], format: date-time}
        check: {$ref: "#/components/schemas/Branch", description: A message's sender.}
        branches: {type: array, items: {$ref: "#/components/schemas/Branch"}}
        history:
          description: It keeps the first and the latest failure of each phase of a branch.
          type: array
          items: {$ref: "#/components/schemas/Event"}
        effect: {description: "After an operator's act, what that did or would do.", type: string}
        unanswered: {description: "After an act, whether a call to its branch may yet take effect.", type: boolean}
        dryRun: {type: boolean}
    Branch:
      type: object
      required: [name, resource, after, part, runBy, status, parked, attempts, lastError, nextAttemptAt, input, result]
      properties:
        name: {type: string}
        resource: {description: "For an HTTP branch, the origin of its first URL.", type: string}
        urls: {$ref: "#/components/schemas/Urls"}
        after: {type: array, items: {type: string}}
        part: {$ref: "#/components/schemas/Part", description: "onCommit is a delivery, or a step after the pivot."}
        runBy: {enum: [coordinator, caller]}
        status: {$ref: "#/components/schemas/BranchStatus", description: SKIPPED means that it ran nothing.}
        parked: {type: boolean}
        resolved: {description: Whether an operator's word has ended its latest phase., type: boolean}
        attempts: {description: In its latest phase., type: integer}
        lastError: {type: [string, "null"]}
        nextAttemptAt: {type: [string, "null"], format: date-time}
        input: {}
        result: {}
        version: {description: "Of the instance whose forward call is done, if that has one.", type: string}
        conflict:
          description: The rows that were last found in the way of its undo. Each version has the columns that differ, or is null if there is no row.
          type: [object, "null"]
          properties:
            total: {type: integer}
            seal: {description: "Stands for the rows that keep may leave, and the changes that restore may overwrite.", type: string}
            rows:
              description: The first ten.
              type: array
              items:
                type: object
                properties:
                  row: {type: string}
                  problem: {type: string}
                  before: {type: [object, "null"], additionalProperties: {type: [string, "null"]}}
                  after: {type: [object, "null"], additionalProperties: {type: [string, "null"]}}
                  current: {type: [object, "null"], additionalProperties: {type: [string, "null"]}}
        outcome: {description: "Of its forward call. This and the rest come only with a branch on its own.", enum: [pending, done, rejected, failed]}
        xid: {type: string}
        began: {type: integer, format: int64}
        transactionStatus: {$ref: "#/components/schemas/Status"}
        reason: {$ref: "#/components/schemas/Reason"}
    Event:
      type: object
      required: [at, event, branch, detail]
      properties:
        at: {type: string, format: date-time}
        event: {$ref: "#/components/schemas/EventName"}
        branch: {type: [string, "null"]}
        detail: {type: [string, "null"]}
    Sequence:
      type: object
      required: [name, kind, start, next, held]
      properties:
        name: {type: string}
        kind: {enum: [increasing, gapless]}
        start: {type: integer, format: int64}
        next: {type: integer, format: int64}
        held: {description: "Whether it came from a backup, and waits for an operator.", type: boolean}
    Resource:
      type: object
      required: [resource, waiting, instances]
      properties:
        resource: {type: string}
        store: {description: "The id of its barrier's store, or null if it has no barrier.", type: [string, "null"]}
        kind: {enum: [tcc, step, action, outbox, undo, service, null]}
        retry: {type: [string, "null"]}
        waiting: {description: The calls that queue or back off., type: integer}
        backlog: {description: Those of them that lack only an instance with room., type: integer}
        saturation: {description: "The calls in flight and in the backlog, over what its active instances run at once.", type: number}
        cutOff: {description: Whether its breaker turns new work away., type: boolean}
        instances:
          type: array
          items:
            type: object
            properties:
              application: {type: string}
              id: {type: string}
              version: {type: [string, "null"]}
              address: {type: string}
              state: {enum: [active, draining, blocked, isolated]}
              weight: {type: integer}
              inFlight: {type: integer}
              calls: {description: The attempts that have ended since it connected., type: integer}
              failures: {type: integer}
    JobDefinition:
      type: object
      required: [plan]
      properties:
        version: {description: "In a request, the one that was edited, or 0 for a new job. Without it, whatever is there is replaced.", type: integer}
        by: {type: string, maxLength: 100}
        dryRun: {type: boolean}
        cron: {description: "Five fields, or six with seconds first.", type: string}
        every: {$ref: "#/components/schemas/Duration"}
        zone: {type: string, default: UTC}
        missed: {type: string, examples: [all, latest], default: all}
        overlap: {type: string, examples: [wait, skip, allow], default: wait}
        plan:
          type: object
          required: [branches]
          properties:
            mode: {type: string, examples: [message, saga, tcc], default: message}
            timeout: {$ref: "#/components/schemas/Duration"}
            labels: {type: object, additionalProperties: {type: string}}
            retry: {$ref: "#/components/schemas/Retry"}
            numbers: {type: array, items: {type: string}}
            branches: {type: array, items: {$ref: "#/components/schemas/BranchPlan"}}
    Job:
      type: object
      required: [name, version, savedAt, savedBy, paused, nextAt, skippedAt, holdUp, definition, lastRun]
      properties:
        name: {type: string}
        version: {type: integer}
        savedAt: {type: string, format: date-time}
        savedBy: {type: string}
        paused: {type: boolean}
        nextAt: {description: It is in the past while something holds it up., type: [string, "null"], format: date-time}
        skippedAt: {description: The latest due time that a policy has left without a run., type: [string, "null"], format: date-time}
        holdUp: {description: Why a time that is due has not started its run., type: [string, "null"]}
        definition: {$ref: "#/components/schemas/JobDefinition", description: Its URLs keep their secrets only for those who may save it.}
        lastRun: {$ref: "#/components/schemas/Run"}
    Run:
      type: [object, "null"]
      required: [xid, job, dueAt, state, status, labels, createdAt, finishedAt]
      properties:
        xid: {type: string}
        job: {type: string}
        dueAt: {type: string, format: date-time}
        state: {description: A failed run waits for an operator., enum: [running, failed, done, rolled-back]}
        status: {$ref: "#/components/schemas/Status"}
        labels: {type: object, additionalProperties: {type: string}}
        createdAt: {type: string, format: date-time}
        finishedAt: {type: [string, "null"], format: date-time}
        tasks:
          type: array
          items:
            type: object
            required: [name, resource, after, state, parts, partsDone, progress, instances, error]
            properties:
              name: {type: string}
              resource: {type: string}
              after: {type: array, items: {type: string}}
              state: {enum: [failed, running, queued, waiting, undone, skipped, resolved, done]}
              parts: {type: integer}
              partsDone: {type: integer}
              progress: {type: number, minimum: 0, maximum: 1}
              instances: {description: Those that are working on it now., type: array, items: {type: string}}
              error: {type: [string, "null"]}
    Changes:
      description: A value that is new has no before, and one that is gone no after.
      type: array
      items: {type: object, required: [path], properties: {path: {type: string}, before: {}, after: {}}}
    Config:
      type: object
      required: [values]
      properties:
        version: {description: "In a request, the one that was edited. Without it, whatever is there is replaced.", type: integer}
        by: {type: string, maxLength: 100}
        note: {type: string, maxLength: 500}
        dryRun: {type: boolean}
        values: {type: object, additionalProperties: {type: string}}
    Breaker:
      type: object
      properties:
        failureRate: {type: number, minimum: 0.01, maximum: 1, default: 0.5}
        slowAfter: {$ref: "#/components/schemas/Duration"}
        slowRate: {type: number, minimum: 0.01, maximum: 1, default: 0.5}
        window: {type: integer, minimum: 1, maximum: 1000}
        minimum: {type: integer, minimum: 1, maximum: 1000}
        cutOffFor: {$ref: "#/components/schemas/Duration", default: 5s}
        probes: {type: integer, minimum: 1, default: 3}
    Rules:
      type: object
      properties:
        version: {description: "In a request, the one that was edited. Without it, whatever is there is replaced.", type: integer}
        by: {type: string, maxLength: 100}
        note: {type: string, maxLength: 500}
        dryRun: {type: boolean}
        limits:
          type: array
          items:
            type: object
            properties:
              token: {type: string}
              resource: {description: "A name, an origin, or a prefix and *.", type: string}
              label: {type: string}
              value: {description: "Without it, each value of the label has an allowance of its own.", type: string}
              perSecond: {type: number, minimum: 0.001}
              burst: {type: integer, minimum: 1}
              concurrent: {type: integer, minimum: 1}
              maxWait: {$ref: "#/components/schemas/Duration"}
        resources:
          description: "By a name, an origin, or a prefix and *."
          type: object
          additionalProperties:
            type: object
            properties:
              balance: {enum: [round-robin, random, weighted, least-in-flight]}
              calls:
                type: object
                properties:
                  retries: {type: integer, minimum: 0, maximum: 10}
                  hedgeAfter: {$ref: "#/components/schemas/Duration"}
                  timeout: {$ref: "#/components/schemas/Duration"}
                  fallback: {}
              retry: {$ref: "#/components/schemas/Retry"}
              breaker: {$ref: "#/components/schemas/Breaker"}
              isolation: {$ref: "#/components/schemas/Breaker"}
              canary:
                type: object
                required: [version]
                properties:
                  version: {type: string}
                  percent: {type: number, minimum: 0, maximum: 100}
                  labels: {type: object, additionalProperties: {type: string}}
                  stickyBy: {type: string}
        instances:
          type: array
          items:
            type: object
            properties:
              application: {type: string}
              instance: {type: string}
              version: {type: string}
              state: {enum: [active, draining, blocked]}
              weight: {type: integer, minimum: 1, maximum: 1000}
        alerts:
          type: object
          properties:
            "off": {type: array, items: {$ref: "#/components/schemas/Rule"}}
            oldAfter: {$ref: "#/components/schemas/Duration"}
            rollbackRate: {type: number, minimum: 0, maximum: 1}
            cpu: {type: number, minimum: 0, maximum: 1}
            freeDisk: {type: string}
            window: {$ref: "#/components/schemas/Duration"}
            grace: {$ref: "#/components/schemas/Duration"}
