-- Where the customer lives. The country column stands before a region's country, and both before the IP's.
-- Grain: one row per situation, a distinct combination of a row's evidence. Id 0 is "unknown".
with located as (
    select
        situations.situation_id,
        situations.region_name,
        ip_places.country_id as ip_country_id,
        countries.place_id as named_country_id,
        if(ip_places.place_id = ip_places.country_id, 0, ip_places.place_id) as ip_region_id,
        coalesce(
            countries.place_id,
            case
                when unmistakable_regions.is_full_code or ip_places.place_id = 0
                    then unmistakable_regions.country_id
            end
        ) as stated_country_id
    from situations
    inner join places as ip_places on situations.ip_place_id = ip_places.place_id
    left join country_names as countries on situations.country_name = countries.name
    left join unmistakable_regions on situations.region_name = unmistakable_regions.name
)

select
    coalesce(located.stated_country_id, located.ip_country_id) as country_id,
    located.stated_country_id is null and regions.place_id is null as country_by_ip,
    coalesce(regions.place_id, case
        when coalesce(located.stated_country_id, located.ip_country_id) = located.ip_country_id
            then located.ip_region_id
        else 0
    end) as region_id,
    regions.place_id is null as region_by_ip,
    located.named_country_id is not null as country_is_usable
from located
left join region_names as regions
    on
        located.region_name = regions.name
        and coalesce(located.stated_country_id, located.ip_country_id) = regions.country_id
order by located.situation_id
