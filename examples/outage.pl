% An outage. Try: cause(storefront, Root, Symptom), or ask why not: cause(storefront, orders, _).
% The diagnose toolset reads the same two predicates.

%! depends(Service, DependsOn)
depends(storefront, orders).
depends(storefront, search).
depends(orders, payments).
depends(orders, postgres).
depends(payments, postgres).
depends(search, index).

%! error(Service, Symptom)
error(storefront, http_500).
error(orders, timeout).
error(postgres, disk_full).

%! needs(Service, Other): directly or not. Tabling makes cycles harmless.
:- table needs/2.
needs(Service, Other) :- depends(Service, Other).
needs(Service, Other) :- needs(Service, Middle), depends(Middle, Other).

%! cause(Service, Root, Symptom): a failing dependency with no failure below it, other than in a cycle with it.
cause(Service, Root, Symptom) :-
    needs(Service, Root),
    error(Root, Symptom),
    \+ deeper_failure(Root).

deeper_failure(Service) :- needs(Service, Other), error(Other, _), \+ needs(Other, Service).
