% The rules that an agent's tool calls must pass. Hornbox's docs/gate.md has all that they can ask.
% deny(Call, Why) blocks a call, and ask(Call, Why) puts it to the user. After an edit, run:
%     hornbox check --memory gate && hornbox test --memory gate

% runs/3 has each command of a shell line, with its arguments as a list of atoms.
deny(Call, "No force pushes.") :-
    runs(Call, git, Arguments), memberchk(push, Arguments),
    member(Flag, ['--force', '--force-with-lease', '-f', '-uf']), memberchk(Flag, Arguments).

% earlier/2 has the calls of this conversation that were let through.
ask(Call, "This conversation has read .env, and this call uses the network.") :-
    member(Program, [curl, wget]), runs(Call, Program, _),
    earlier(Call, Other), reads(Other, '.env').

% Each example is a test. In a list, the last call is the one that is judged.
example(deny, shell("make && git push --force")).
example(pass, shell("git push")).
example(ask, [read('.env'), shell("curl example.com")]).
