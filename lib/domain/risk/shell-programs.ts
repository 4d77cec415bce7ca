import type { Mark } from "./mark";

// What well-known programs do. A program that is not here gets no mark, and may still do anything.

const DELETES: Mark = { kind: "destroys", label: "Deletes files" };
export const NETWORK: Mark = { kind: "network", label: "Uses the network" };
export const UNSEEN_CODE: Mark = { kind: "unread", label: "Runs code that is not checked" };
const CHANGES: Mark = { kind: "writes", label: "Changes files" };
const REMOVES: Mark = { kind: "destroys", label: "Deletes resources" };

const anyOf = (names: string): RegExp => new RegExp(`^(${names.replaceAll(" ", "|")})$`);

export const SHELLS = anyOf("sh bash zsh dash ksh ash fish csh tcsh");
export const INTERPRETERS = anyOf("python[\\d.]* node nodejs deno bun perl ruby php lua Rscript osascript");

/** These run the program that follows their own options. */
export const WRAPPERS = anyOf(
  "sudo doas pkexec env xargs nohup nice ionice time timeout command builtin exec setsid stdbuf busybox toybox chroot flock strace taskset unshare nsenter parallel watch npx bunx uvx",
);

/** These do so after `run` or `exec`. */
export const RUNNERS = anyOf("uv poetry pipenv pdm conda bundle");

/** A program, what its arguments must hold if anything, and the mark. */
type Row = [program: RegExp, args: RegExp | null, mark: Mark];

const word = (pattern: string): RegExp => new RegExp(`(^| )(${pattern})( |=|$)`);
const both = (first: string, then: string): RegExp =>
  new RegExp(`(^| )(${first}) (.{0,500} )?(${then})( |$)`);

/** Not a word further on, which may be part of a commit's message. */
const subcommand = (pattern: string): RegExp => new RegExp(`^(-[Cc] \\S+ |--\\S+ ){0,9}(${pattern})( |$)`);

const CLOUD =
  "aws gcloud gsutil az kubectl helm terraform tofu pulumi gh heroku fly flyctl vercel rclone s3cmd bq";
const PACKAGES =
  "npm pnpm yarn bun pip[\\d.]* pipx uv poetry gem cargo go apt apt-get yum dnf apk brew conda composer";

// biome-ignore format: a table
const ROWS: Row[] = [
  [anyOf("rm rmdir unlink shred srm rimraf trash truncate del rd [Rr]emove-[Ii]tem"), null, DELETES],
  [anyOf("find"), word("-delete"), DELETES],
  [anyOf("rsync tar"), word("--del[\\w-]*|--remove[\\w-]*"), DELETES],
  [anyOf("git"), subcommand("clean|rm|worktree remove"), DELETES],
  [anyOf("git"), both("reset", "--hard"), { kind: "destroys", label: "Discards work in git" }],
  [anyOf("git"), both("checkout|switch|branch|stash", "--|\\.|-f|--force|--discard-changes|-D|drop|clear"), { kind: "destroys", label: "Discards work in git" }],
  [anyOf("git"), subcommand("restore|filter-branch|filter-repo"), { kind: "destroys", label: "Discards work in git" }],
  [anyOf("git"), both("push", "-\\w*[fd]\\w*|--force\\S*|--delete|--mirror|[+:]\\S+"), { kind: "destroys", label: "Overwrites remote history" }],
  [anyOf("mkfs[.\\w]* wipefs fdisk parted blkdiscard"), null, { kind: "destroys", label: "Erases a disk" }],
  [anyOf("dd"), word("of"), { kind: "destroys", label: "Overwrites a file or disk" }],
  [anyOf(`${CLOUD} docker podman`), word("rmi?|rb|prune|purge|-?destroy|uninstall|-{0,2}(delete|terminate)[\\w-]*"), REMOVES],
  [anyOf("docker podman docker-compose"), both("down", "-v|--volumes"), REMOVES],
  [anyOf("docker podman docker-compose"), word("down|stop|kill"), { kind: "destroys", label: "Stops processes" }],
  [anyOf("dropdb dropuser userdel groupdel lvremove vgremove"), null, REMOVES],
  [anyOf("zfs zpool"), subcommand("destroy"), REMOVES],
  [anyOf("journalctl"), word("--vacuum-\\w+"), DELETES],
  [anyOf("mysqladmin pg_restore prisma rails rake"), word("drop|--clean|reset|db:(drop|reset|purge)"), { kind: "destroys", label: "Erases a database" }],
  [anyOf(PACKAGES), word("uninstall|(auto)?remove|purge"), { kind: "destroys", label: "Removes packages" }],
  [anyOf("usermod useradd passwd chpasswd"), null, { kind: "privilege", label: "Changes accounts" }],
  [anyOf("ip6?tables ufw"), word("-[FADIPX]|--flush|disable|reset|allow|deny|delete"), { kind: "privilege", label: "Changes the firewall" }],
  [anyOf("crontab"), word("-r"), REMOVES],
  [anyOf("curl"), /(-X ?|--request[ =])DELETE/i, REMOVES],
  [anyOf("kill killall pkill shutdown reboot halt poweroff"), null, { kind: "destroys", label: "Stops processes" }],
  [anyOf("systemctl service"), word("stop|restart|disable|mask|kill"), { kind: "destroys", label: "Stops processes" }],
  [anyOf("mv cp ln install tee patch"), null, CHANGES],
  [anyOf("sed perl"), word("-[a-zA-Z]{0,5}i\\S*|--in-place"), CHANGES],
  [anyOf("chmod chown chgrp setfacl chattr"), null, { kind: "privilege", label: "Changes permissions" }],
  [anyOf("sudo doas su pkexec runuser"), null, { kind: "privilege", label: "Runs as another user" }],
  [anyOf(`${CLOUD} curl wget aria2c https? nc ncat netcat socat telnet ssh scp sftp ftp rsync ping dig nslookup host nmap mail sendmail npx bunx uvx psql pg_dump pg_restore mysql mysqldump mongosh redis-cli`), null, NETWORK],
  [anyOf("git docker podman"), word("clone|fetch|pull|push|ls-remote|submodule|login"), NETWORK],
  [anyOf(PACKAGES), word("install|i|ci|add|get|update|upgrade|publish|download|sync|dlx"), NETWORK],
  [anyOf("python[\\d.]*"), word("pip install|http\\.server"), NETWORK],
  [anyOf("openssl"), word("s_client"), NETWORK],
  [INTERPRETERS, word("-[a-zA-Z]{0,3}[ceEpr]|--eval|--print|eval"), UNSEEN_CODE],
  [anyOf("[gmn]?awk"), /system ?\(|\| ?(getline|")|> ?"/, UNSEEN_CODE],
  [anyOf("psql mysql sqlite3 duckdb mongosh redis-cli powershell pwsh cmd at"), null, UNSEEN_CODE],
  [anyOf("docker podman kubectl"), word("exec|run"), UNSEEN_CODE],
];

export function marksOfProgram(program: string, args: string[]): Mark[] {
  const rows = ROWS.filter(([name]) => name.test(program));
  const line = rows.length > 0 ? args.join(" ") : "";
  return rows.filter(([, pattern]) => pattern?.test(line) ?? true).map(([, , mark]) => mark);
}
