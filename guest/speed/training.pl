/** <module> A sample of what Prolog programs do

The build runs this in an interpreter and counts which way each branch of the engine goes. It should
touch every common instruction and built-in, in believable proportions. It shares nothing with
bench/programs, so that the benchmark says something about other programs.
*/

:- module(hornbox_training, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists)).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(rbtrees), [list_to_rbtree/2, rb_insert/4, rb_lookup/3]).
:- use_module(library(when), [when/2]).
:- use_module(library(dif), [dif/2]).

%   The workloads run as static code, as dynamic code, and with compiled arithmetic.
workloads([
    ( interleave([], Ys, Ys) ),
    ( interleave([X|Xs], Ys, [X|Zs]) :- interleave(Ys, Xs, Zs) ),
    ( doubled([], []) ),
    ( doubled([X|Xs], [X, X|Ys]) :- doubled(Xs, Ys) ),
    ( zipped([], [], []) ),
    ( zipped([X|Xs], [Y|Ys], [pair(X, Y)|Zs]) :- zipped(Xs, Ys, Zs) ),
    ( copied([], Tail, Tail) ),
    ( copied([X|Xs], Tail, [X|Ys]) :- copied(Xs, Tail, Ys) ),
    ( work(lists) :- numlist(1, 60, L), doubled(L, D), interleave(L, D, I), copied(I, D, C), zipped(C, C, _),
                     copied(C, [], E), copied(E, L, _) ),

    ( inserted(nil, Key, node(nil, Key, nil)) ),
    ( inserted(node(L, Key, R), New, node(L1, Key, R)) :- New < Key, !, inserted(L, New, L1) ),
    ( inserted(node(L, Key, R), New, node(L, Key, R1)) :- New >= Key, inserted(R, New, R1) ),
    ( grown([], Tree, Tree) ),
    ( grown([N|Ns], Tree0, Tree) :- Key is N * 37 mod 101, inserted(Tree0, Key, Tree1), grown(Ns, Tree1, Tree) ),
    ( height(nil, 0) ),
    ( height(node(L, _, R), H) :- height(L, A), height(R, B), ( A > B -> H is A + 1 ; H is B + 1 ) ),
    ( work(trees) :- numlist(1, 30, L), grown(L, nil, Tree), height(Tree, _) ),

    ( normal(not(not(P)), Q) :- !, normal(P, Q) ),
    ( normal(not(and(P, Q)), or(A, B)) :- !, normal(not(P), A), normal(not(Q), B) ),
    ( normal(not(or(P, Q)), and(A, B)) :- !, normal(not(P), A), normal(not(Q), B) ),
    ( normal(and(P, Q), and(A, B)) :- !, normal(P, A), normal(Q, B) ),
    ( normal(or(P, Q), or(A, B)) :- !, normal(P, A), normal(Q, B) ),
    ( normal(implies(P, Q), R) :- !, normal(or(not(P), Q), R) ),
    ( normal(P, P) ),
    ( formula(0, leaf(p, 1, [])) :- ! ),
    ( formula(N, not(and(or(P, q), not(implies(r, P))))) :- M is N - 1, formula(M, P) ),
    ( renamed(T, T) :- var(T), ! ),
    ( renamed(T, U) :- atomic(T), !, ( T == q -> U = s ; U = T ) ),
    ( renamed(T, U) :- functor(T, Name, N), functor(U, Name, N), renamed(N, T, U) ),
    ( renamed(0, _, _) :- ! ),
    ( renamed(N, T, U) :- arg(N, T, A), arg(N, U, B), renamed(A, B), M is N - 1, renamed(M, T, U) ),
    ( work(rewriting) :- formula(5, F), normal(F, G), normal(not(G), _), formula(3, H), renamed(H, I), I \== H,
                         I =.. [_|Parts], copy_term(Parts, _) ),

    ( road(a, b, 3) ), ( road(a, c, 1) ), ( road(b, d, 4) ), ( road(c, b, 1) ), ( road(c, e, 7) ), ( road(d, e, 2) ),
    ( road(d, a, 5) ), ( road(e, f, 1) ), ( road(b, f, 9) ), ( road(f, c, 2) ), ( road(f, g, 2) ), ( road(g, d, 1) ),
    ( has([X|_], X) ),
    ( has([_|Xs], X) :- has(Xs, X) ),
    ( route(To, To, _, 0) ),
    ( route(From, To, Seen, Length) :- ( road(From, Next, Step) ; road(Next, From, Step), Step =< 2 ),
                                       \+ has(Seen, Next), route(Next, To, [Next|Seen], Rest), Length is Rest + Step ),
    ( work(search) :- findall(Length, route(a, g, [a], Length), Lengths), sort(Lengths, _) ),

    ( seated([], _) ),
    ( seated([Wish|Wishes], Table) :- has(Table, Wish), seated(Wishes, Table) ),
    ( work(matching) :- length(Table, 4),
                        seated([seat(ann, _, fish), seat(_, 2, soup), seat(bob, 3, _), seat(_, 2, _), seat(cat, _, soup)], Table),
                        fail ),
    ( work(matching) ),

    ( steps(1, Count, Count) :- ! ),
    ( steps(N, Count0, Count) :- ( N mod 2 =:= 0 -> M is N // 2 ; M is 3 * N + 1 ), Count1 is Count0 + 1, steps(M, Count1, Count) ),
    ( root(X, Guess, Root) :- Next is (Guess + X / Guess) / 2.0, ( abs(Next - Guess) < 1.0e-9 -> Root = Next ; root(X, Next, Root) ) ),
    ( work(numbers) :- steps(27, 0, Count), Count =\= 0, root(1.0e9, 1.0, _), forall(between(1, 30, N), ( M is N * N - N, M >= 0 )) ),

    ( phrase_of(s(Subject, Verb), S0, S) :- noun(Number, Subject, S0, S1), verb(Number, Verb, S1, S) ),
    ( noun(Number, n(Word), S0, S) :- S0 = [the|S1], S1 = [Word|S], word(Word, noun, Number) ),
    ( noun(Number, n(Word, Clause), [the, Word, that|S1], S) :- word(Word, noun, Number), verb(Number, Clause, S1, S) ),
    ( verb(Number, v(Word), [Word|S], S) :- word(Word, verb, Number) ),
    ( verb(Number, v(Word, Object), [Word|S1], S) :- word(Word, verb, Number), noun(_, Object, S1, S) ),
    ( word(cat, noun, one) ), ( word(mice, noun, many) ), ( word(sees, verb, one) ), ( word(fear, verb, many) ),
    ( work(parsing) :- forall(( between(1, 8, _),
                                phrase_of(_, [the, cat, that, sees, the, mice, that, fear, the, cat, sees, the, mice], []) ),
                              true) )
]).

run_workloads(Module, Optimise, Kind) :-
    workloads(Clauses),
    set_prolog_flag(optimise, Optimise),
    forall(member(Clause, Clauses), assertz(Module:Clause)),
    set_prolog_flag(optimise, false),
    findall(Module:Indicator, ( Kind == static, current_predicate(Module:Indicator) ), Indicators),
    compile_predicates(Indicators),
    forall(( between(1, 6, _), member(Name, [lists, trees, rewriting, search, matching, numbers, parsing]) ),
           Module:work(Name)).

:- dynamic item/3.
:- table same_level/2, cheapest(_, min).

same_level(X, X) :- item(X, _, _).
same_level(X, Y) :- item(X, Parent, _), same_level(Parent, Other), item(Y, Other, _).

cheapest(1, 0).
cheapest(X, Cost) :- cheapest(Parent, Before), item(X, Parent, _), Cost is Before + 1.

facts :-
    forall(between(1, 500, N),
           ( Parent is N // 3,
             format(string(Text), "item(~d, ~d, ~q)", [N, Parent, label('Item', N, "text", 1.5)]),
             term_string(Fact, Text),
             assertz(Fact)
           )),
    forall(( between(1, 100, N), item(N, Parent, _), item(_, Parent, Label) ), ground(Label)),
    forall(between(41, 300, N), retract(item(N, _, _))),
    forall(between(301, 500, N), retractall(item(N, _, _))),
    aggregate_all(count, same_level(_, _), _),
    aggregate_all(max(Cost), cheapest(_, Cost), _),
    forall(( between(1, 300, _), clause(same_level(_, _), Body) ), callable(Body)),
    forall(bagof(N, Label^item(N, _, Label), Ns), is_list(Ns)).

%   As the runtime does when it stores a file.
transcribe :-
    with_output_to(string(Text), forall(between(1, 400, N), format("link(page~d, 'Page ~d', ~d).~n", [N, N, N]))),
    open_string(Text, Stream),
    with_output_to(string(_),
                   forall(( between(1, 400, _),
                            read_term(Stream, Fact, [term_position(_), singletons(_), comments(_)]),
                            character_count(Stream, Count)
                          ),
                          ( assertz(transcribed:Fact), format("~w ~k~n", [Count, Fact]) ))).

library :-
    numlist(1, 150, Numbers),
    maplist(succ, Numbers, Next),
    reverse(Next, Backwards),
    pairs_keys_values(Pairs, Backwards, Numbers),
    keysort(Pairs, _),
    list_to_rbtree(Pairs, Tree),
    forall(member(Key, Next), ( rb_lookup(Key, Value, Tree), rb_insert(Tree, Value, Key, _) )),
    exclude(==(7), Numbers, Fewer),
    ord_union(Fewer, Next, All),
    foldl(plus, All, 0, _),
    forall(nth1(_, Backwards, Item), memberchk(Item, All)).

texts(N) :-
    atom_concat(word_, N, Atom),
    atom_codes(Atom, Codes),
    forall(member(Code, Codes), code_type(Code, csym)),
    atomic_list_concat(Parts, '_', Atom),
    sub_atom(Atom, 0, 4, _, Front),
    string_upper(Front, Upper),
    atom_chars(Upper, Characters),
    string_length(Upper, _),
    number_codes(N, Digits),
    number_codes(_, Digits),
    with_output_to(string(_), writeq(Parts-Characters)).

control(N) :-
    catch(( N mod 4 =:= 0 -> throw(skipped(N)) ; true ), skipped(_), true),
    setup_call_cleanup(nb_setval(seen, N), once(nb_getval(seen, _)), true),
    freeze(X, X > 0),
    when(nonvar(Y), Y @> X),
    dif(X, Y),
    put_attr(Z, hornbox_training, domain(0, N)),
    get_attr(Z, hornbox_training, Domain),
    setarg(1, Domain, 1),
    b_setval(current, Domain),
    f(X, Y, Z) = f(N, done, N),
    term_variables(f(_, Domain, _), Variables),
    maplist(var, Variables).

attr_unify_hook(domain(Low, High), Value) :-
    integer(Value),
    Low =< Value,
    Value =< High.

big(0, _) :- !.
big(N, Value) :-
    Next is Value * (N + 1000000007) + Value // 3,
    M is N - 1,
    big(M, Next).

garbage :-
    findall(f(N, [N], _), between(1, 2000, N), Terms),
    garbage_collect,
    msort(Terms, _).

:- run_workloads(plain, false, static),
   run_workloads(asserted, false, (dynamic)),
   run_workloads(optimised, true, static),
   facts,
   transcribe,
   forall(between(1, 2, _), library),
   forall(between(1, 150, N), ( texts(N), control(N) )),
   big(200, 1),
   garbage,
   write(trained),
   flush_output.
