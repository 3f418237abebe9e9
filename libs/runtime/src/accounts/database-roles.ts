import { type Login, passwordFor, type Service, SERVICE_ACCOUNTS, SERVICES } from './services.js';

const OWNERS = SERVICES.filter((service) => SERVICE_ACCOUNTS[service].schema);

/** Roles belong to a whole server, so installations that share one need a prefix each: an SQL name, in lower case. */
export function databaseLogin(seed: string, service: Service, prefix = 'hookwell'): Login {
  return { user: `${prefix}_${service}`, password: passwordFor(seed, `postgres ${service}`) };
}

/**
 * Dispatch encrypts targets' replies, so it stores keys too. Default privileges cannot name one table, so evidence's
 * migration runs this as well. If the services share one role, the grant changes nothing.
 */
export const SHARE_BODY_KEYS = `DO $$ DECLARE dispatch regrole; BEGIN
  SELECT to_regrole(regexp_replace(relowner::regrole::text, '_evidence$', '_dispatch')) INTO dispatch
    FROM pg_class WHERE oid = to_regclass('evidence.body_keys');
  IF dispatch IS NOT NULL THEN EXECUTE format('GRANT INSERT ON evidence.body_keys TO %s', dispatch); END IF;
END $$;`;

/** SQL that makes a role the owner of a schema, and of any tables that a superuser made in it, as a restore does. */
function ownSchema(schema: string, { user, password }: Login): string {
  return `-- ${schema}
DO $$ BEGIN
  IF to_regrole('${user}') IS NULL THEN CREATE ROLE ${user}; END IF;
  IF NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN GRANT ${user} TO current_user; END IF;
END $$;
ALTER ROLE ${user} LOGIN PASSWORD '${password}';
DO $$ BEGIN EXECUTE format('GRANT CONNECT ON DATABASE %I TO ${user}', current_database()); END $$;
CREATE SCHEMA IF NOT EXISTS ${schema} AUTHORIZATION ${user};
ALTER SCHEMA ${schema} OWNER TO ${user};
DO $$ DECLARE name text; BEGIN
  FOR name IN SELECT oid::regclass FROM pg_class
    WHERE relnamespace = '${schema}'::regnamespace AND relkind IN ('r', 'p', 'v', 'S')
      AND relowner <> '${user}'::regrole ORDER BY relkind = 'S'
  LOOP EXECUTE format('ALTER TABLE %s OWNER TO ${user}', name); END LOOP;
END $$;
`;
}

/**
 * The script that gives each service a role and a schema, in the database where it is run. A role has no right in
 * another's schema unless it is granted here, so a new table is closed from the start. It can be run again.
 */
export function databaseRoles(seed: string, prefix?: string): string {
  const roleOf = (service: Service): string => databaseLogin(seed, service, prefix).user;
  return [
    ...OWNERS.map((service) => ownSchema(service, databaseLogin(seed, service, prefix))),
    `-- dispatch reads bodies where evidence keeps them. An administrator may not inherit evidence's rights, so it takes the role.
SET ROLE ${roleOf('evidence')};
GRANT USAGE ON SCHEMA evidence TO ${roleOf('dispatch')};
GRANT SELECT ON ALL TABLES IN SCHEMA evidence TO ${roleOf('dispatch')};
ALTER DEFAULT PRIVILEGES FOR ROLE ${roleOf('evidence')} IN SCHEMA evidence GRANT SELECT ON TABLES TO ${roleOf('dispatch')};
${SHARE_BODY_KEYS}
RESET ROLE;

-- receipts makes its schema again after it was dropped for a rebuild.
DO $$ BEGIN EXECUTE format('GRANT CREATE ON DATABASE %I TO ${roleOf('receipts')}', current_database()); END $$;
`,
  ].join('\n');
}
