-- Names of regions that can place a customer by themselves. A bare code cannot: NB and NL are many things.
-- Grain: one row per name. Run once, when the lookups are loaded.
select
    region_names.name,
    min(region_names.country_id) as country_id,
    bool_and(starts_with(region_names.name, lower(places.place[:2]) || ' ')) as is_full_code
from region_names
inner join places on region_names.place_id = places.place_id
where length(region_names.name) > 3
group by region_names.name
having count(*) = 1
