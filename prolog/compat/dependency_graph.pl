/** <module> Searches over the default memory's depends/2 and error/2

Each visits a service once, so its time grows with the size of the graph and not with its paths.
*/

:- module(hornbox_dependency_graph,
          [ service/1,                  % ?Service
            root_path/3,                % +Service, -Root, -Path
            cycle/2,                    % +Service, -Cycle
            links/2,                    % +Path, -Links
            worth_checking/2,           % +Service, -Dependency
            affected/2,                 % +Service, -Dependent
            picture/2                   % ?Service, -Mermaid
          ]).
:- use_module(library(apply), [foldl/4, partition/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth0/3, reverse/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../explain/formats', [mermaid_label/2]).
:- use_module('../memory/memories', [memory_module/2]).

% Meta-calls, so that nothing is linked into the memory before it has these predicates.
needs(Service, Needed) :-
    memory(Memory),
    Memory:depends(Service, Needed).

needed_by(Needed, Service) :-
    needs(Service, Needed).

symptom(Service, Symptom) :-
    memory(Memory),
    Memory:error(Service, Symptom).

memory(Home) :-
    memory_module(default, Home).

is_failing(Service) :-
    \+ \+ symptom(Service, _).

%!  service(?Service) is nondet.
%   Any name that is asked about counts, so that an unknown one just has no causes.
service(Service) :-
    (   nonvar(Service)
    ->  true
    ;   distinct(Service, ( needs(A, B), member(Service, [A, B]) ; symptom(Service, _) ))
    ).

%   Layers are the services at each distance from Start. Parents maps each to the one before it.
breadth_first(Edge, Start, Parents, Layers) :-
    trie_new(Parents),
    trie_insert(Parents, Start, start),
    layers([Start], Edge, Parents, Layers).

layers([], _, _, []) :-
    !.
layers(Layer, Edge, Parents, [Layer|Layers]) :-
    findall(Next,
            ( member(Service, Layer),
              call(Edge, Service, Next),
              \+ trie_lookup(Parents, Next, _),
              trie_insert(Parents, Next, from(Service))
            ),
            Following),
    layers(Following, Edge, Parents, Layers).

path_to(Service, Parents, Path0, Path) :-
    (   trie_lookup(Parents, Service, from(Parent))
    ->  path_to(Parent, Parents, [Service|Path0], Path)
    ;   Path = [Service|Path0]
    ).

%!  root_path(+Service, -Root, -Path) is nondet.
%   Root fails, and so does nothing below it but services that depend on it in turn. Roots come in
%   the order in which their errors were recorded.
root_path(Service, Root, Path) :-
    breadth_first(needs, Service, Parents, _),
    trie_new(Marks),
    visit(Service, Marks, _, search(0, []), _),
    distinct(Root, symptom(Root, _)),
    trie_lookup(Marks, Root, failing(lowest)),
    path_to(Root, Parents, [], Path).

%   Tarjan's strongly connected components. A mark is the service's number while it is on the stack,
%   and then `healthy`, failing(lowest) or failing(below), for its component and all below that.
visit(Service, Marks, Low, search(Number, Stack0), Search) :-
    trie_insert(Marks, Service, Number),
    Next is Number + 1,
    findall(Needed, needs(Service, Needed), Dependencies),
    foldl(follow(Marks), Dependencies, Number-search(Next, [Service|Stack0]), Low-Searched),
    (   Low =:= Number
    ->  Searched = search(Count, Stack),
        once(append(Others, [Service|_], Stack)),
        close_component([Service|Others], Marks),
        Search = search(Count, Stack0)
    ;   Search = Searched
    ).

follow(Marks, Service, Low0-Search0, Low-Search) :-
    (   trie_lookup(Marks, Service, Mark)
    ->  Search = Search0
    ;   visit(Service, Marks, Mark, Search0, Search)
    ),
    (   integer(Mark)
    ->  Low is min(Low0, Mark)
    ;   Low = Low0
    ).

close_component(Services, Marks) :-
    (   member(Service, Services),
        needs(Service, Needed),
        trie_lookup(Marks, Needed, failing(_))
    ->  Mark = failing(below)
    ;   member(Service, Services),
        is_failing(Service)
    ->  Mark = failing(lowest)
    ;   Mark = healthy
    ),
    forall(member(Each, Services), trie_update(Marks, Each, Mark)).

%!  cycle(+Service, -Cycle) is nondet.
%   Cycle starts and ends with Service.
cycle(Service, [Service|Back]) :-
    breadth_first(needed_by, Service, Parents, _),
    distinct(Needed, needs(Service, Needed)),
    trie_lookup(Parents, Needed, _),
    path_to(Needed, Parents, [], Reversed),
    reverse(Reversed, Back).

%!  links(+Path, -Links:pairs) is det.
links([First|Rest], Links) :-
    foldl(link, Rest, First-Links, _-[]).

link(Next, Service-[Service-Next|Links], Next-Links).

%!  worth_checking(+Service, -Dependency) is nondet.
%   Nearest first, and at each distance the failing ones first.
worth_checking(Service, Dependency) :-
    breadth_first(needs, Service, _, [_|Layers]),
    member(Layer, Layers),
    partition(is_failing, Layer, Failing, Healthy),
    ( member(Dependency, Failing) ; member(Dependency, Healthy) ).

%!  affected(+Service, -Dependent) is nondet.
%   Nearest first.
affected(Service, Dependent) :-
    breadth_first(needed_by, Service, _, [_|Layers]),
    member(Layer, Layers),
    member(Dependent, Layer).

%!  picture(?Service, -Mermaid:atom) is det.
%   What Service depends on, or all services. The paths to root causes are drawn first.
picture(Service, Mermaid) :-
    findall(Root-Path, limit(20, pictured_cause(Service, Root, Path)), Causes),
    findall(Link, limit(81, distinct(Link, pictured_link(Service, Causes, Link))), Found),
    findall(Link, limit(80, member(Link, Found)), Links),
    findall(Each, ( member(Each-_, Causes) ; member(A-B, Links), member(Each, [A, B]) ; nonvar(Service), Each = Service ), Named),
    list_to_set(Named, Services),
    with_output_to(atom(Mermaid),
                   ( writeln("flowchart LR"),
                     forall(nth0(Number, Services, Each), draw_service(Number, Each, Causes)),
                     forall(( member(A-B, Links), nth0(From, Services, A), nth0(To, Services, B) ),
                            format("  s~d --> s~d~n", [From, To])),
                     (   Found == Links
                     ->  true
                     ;   writeln("  more[\"more dependencies are not drawn\"]")
                     ),
                     writeln("  classDef failing stroke:#ef6c00,stroke-width:2px"),
                     write("  classDef cause fill:#c62828,color:#fff")
                   )).

pictured_cause(Service, Root, Path) :-
    (   nonvar(Service)
    ->  root_path(Service, Root, Path)
    ;   distinct(Root, ( limit(50, symptom(Start, _)), root_path(Start, Root, Path) ))
    ).

pictured_link(_, Causes, Link) :-
    member(_-Path, Causes),
    links(Path, Links),
    member(Link, Links).
pictured_link(Service, _, From-To) :-
    (   var(Service)
    ->  true
    ;   ( From = Service ; worth_checking(Service, From) )
    ),
    needs(From, To).

draw_service(Number, Service, Causes) :-
    findall(Text, ( limit(3, symptom(Service, Symptom)), format(atom(Text), "~w", [Symptom]) ), Symptoms),
    atomic_list_concat(Symptoms, ', ', Listed),
    (   memberchk(Service-_, Causes)
    ->  format(string(Line), "~w (root cause, ~w)", [Service, Listed]),
        Class = ":::cause"
    ;   Symptoms \== []
    ->  format(string(Line), "~w (~w)", [Service, Listed]),
        Class = ":::failing"
    ;   format(string(Line), "~w", [Service]),
        Class = ""
    ),
    mermaid_label(Line, Label),
    format("  s~d[\"~w\"]~w~n", [Number, Label, Class]).
