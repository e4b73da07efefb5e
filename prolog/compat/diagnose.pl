% The rules of the `diagnose` toolset, over depends(Service, DependsOn) and error(Service, Symptom).
% They are laid over the default memory for each call, and never stored. The searches are in
% dependency_graph.pl; each rule then names the facts that it rests on, so that `explain` cites them.

%!  root_cause(?Service, ?Symptom, ?Path) is nondet.
%   Path is a shortest one from Service to a failing service with no deeper failure below it.
root_cause(Service, Symptom, Path) :-
    known_service(Service),
    hornbox_dependency_graph:root_path(Service, Root, Path),
    dependency_chain(Path),
    error(Root, Symptom).

%!  has_cycle(?Service) is nondet.
has_cycle(Service) :-
    known_service(Service),
    once(dependency_cycle(Service, _)).

%!  dependency_cycle(+Service, -Cycle) is nondet.
%   A shortest way back to Service through each of its own dependencies.
dependency_cycle(Service, Cycle) :-
    hornbox_dependency_graph:cycle(Service, Cycle),
    dependency_chain(Cycle).

%!  known_service(?Service) is nondet.
known_service(Service) :-
    hornbox_dependency_graph:service(Service).

dependency_chain(Path) :-
    hornbox_dependency_graph:links(Path, Links),
    forall(lists:member(Service-Needed, Links), depends(Service, Needed)).
