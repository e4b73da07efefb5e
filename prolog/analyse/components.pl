/** <module> Which nodes of a graph lie on a cycle together */

:- module(hornbox_components,
          [ components/3                % :Edge, +Nodes, -Marks
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2]).

:- meta_predicate
    components(2, +, -).

%!  components(:Edge, +Nodes:list, -Marks) is det.
%   Marks is a trie that maps each node that Nodes lead to onto in(Root), the same for all the nodes
%   that lead to each other. This is Tarjan's search: a node's mark is its number while it is on the stack.
components(Edge, Nodes, Marks) :-
    trie_new(Marks),
    foldl(follow(Edge, Marks), Nodes, 0-search(0, []), _).

follow(Edge, Marks, Node, Low0-Search0, Low-Search) :-
    (   trie_lookup(Marks, Node, Mark)
    ->  Search = Search0
    ;   visit(Edge, Marks, Node, Mark, Search0, Search)
    ),
    (   integer(Mark)
    ->  Low is min(Low0, Mark)
    ;   Low = Low0
    ).

visit(Edge, Marks, Node, Low, search(Number, Stack0), Search) :-
    trie_insert(Marks, Node, Number),
    Next is Number + 1,
    findall(Successor, call(Edge, Node, Successor), Successors),
    foldl(follow(Edge, Marks), Successors, Number-search(Next, [Node|Stack0]), Low-Searched),
    (   Low =:= Number
    ->  Searched = search(Count, Stack),
        once(append(Others, [Node|_], Stack)),
        forall(member(Each, [Node|Others]), trie_update(Marks, Each, in(Node))),
        Search = search(Count, Stack0)
    ;   Search = Searched
    ).
